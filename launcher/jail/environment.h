/* The program's environment: an allow-list of the caller's, and what the options add. */
#pragma once

#include "launcher/options.h"

/* Replace the calling process's environment. */
int environment_apply(const struct options *options);
