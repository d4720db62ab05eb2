/* What the benchmark's small programs share. */
#pragma once

#include <err.h>
#include <stdlib.h>

/* A whole number from 1 to `limit`. Anything else ends the program. */
static inline size_t number_up_to(const char *text, size_t limit)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (*end || number < 1 || number > limit)
		errx(EXIT_FAILURE, "%s is not a number from 1 to %zu", text, limit);
	return number;
}
