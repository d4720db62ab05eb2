/* The directories of one round, in the current directory. A failure ends the process. */
#pragma once

#include <stdint.h>

/* Remove those of an earlier round, and make them anew and empty. */
void base_clear(void);

/* Make a random tree as plain/NAME, and its like spread over top/NAME and bottom/NAME. */
void base_grow(const char *name, uint64_t seed);

/* Both lower layers as text, to the nanosecond. The caller frees it. */
char *base_describe(void);
