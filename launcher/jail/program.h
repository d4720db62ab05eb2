/* The program's process, from init's fork to its execve. */
#pragma once

#include "launcher/jail/launch.h"

/* `terminal` is the jail's private one, or -1. A failure is left in `launch->failure`. */
_Noreturn void program_main(const struct launch *launch, int terminal);
