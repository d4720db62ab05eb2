/*
 * Pid 1 of a jail. It builds the jail, forks the program, passes signals on, and reaps. When it
 * ends, however that happens, the kernel kills all else in the jail.
 */
#pragma once

#include "launcher/jail/launch.h"

_Noreturn void init_main(const struct launch *launch);
