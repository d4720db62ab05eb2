/* Standard input from a regular file stays a file, which the program may seek in and map. */
#pragma once

#include "launcher/jail/identity.h"

/*
 * Open the file of `fd` again, at the same offset, through a read-only mount of it alone. Neither
 * the result nor its name in /proc can change the file. Fails for a file that has no usable path.
 */
int input_file_reopen(const struct identity *identity, int fd);
