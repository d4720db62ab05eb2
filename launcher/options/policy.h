/* Policy files: the options of the command line, one `option = value` a line. */
#pragma once

#include "launcher/options.h"

/* Records the error, with the file and the line. */
int policy_apply(const char *path, enum options_for command, struct options *options);
