#include "common/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

/* Only this much of a name is compared, which bounds the work on any input. */
enum {
	LONGEST_NAME = 48
};

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours each count as one edit. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, LONGEST_NAME), columns = strnlen(b, LONGEST_NAME);
	size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1] = { 0 };

	for (size_t j = 0; j <= columns; j++)
		edits[0][j] = j;
	for (size_t i = 1; i <= rows; i++) {
		edits[i][0] = i;
		for (size_t j = 1; j <= columns; j++) {
			size_t least = edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);

			least = MIN(least, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				least = MIN(least, edits[i - 2][j - 2] + 1);
			edits[i][j] = least;
		}
	}
	return edits[rows][columns];
}

const char *nearest_name(const char *typo, name_source *name_at, const void *context, size_t count)
{
	const char *nearest = NULL;
	size_t least = SIZE_MAX;

	for (size_t i = 0; i < count; i++) {
		const char *name = name_at(context, i);
		size_t distance = name ? edit_distance(typo, name) : SIZE_MAX;

		if (distance < least) {
			least = distance;
			nearest = name;
		}
	}
	return nearest;
}

const char *name_in_array(const void *context, size_t index)
{
	return ((const char *const *)context)[index];
}
