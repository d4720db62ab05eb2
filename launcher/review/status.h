/* A list of changes, printed. Every name is escaped, except between NULs. */
#pragma once

#include <stdio.h>

#include "launcher/review/changes.h"

/*
 * For a person: at most `max_lines` (or 3), each indented by two spaces. The risky changes come
 * first, then the deletions, then the rest, and trees fold as far as they must.
 */
void status_print_folded(FILE *out, const struct changes *changes, size_t max_lines, bool colour);

/* "3 added, 1 deleted". The caller frees it. */
char *status_counts(const struct change_counts *counts);

enum status_format {
	STATUS_LINES,
	STATUS_NUL_TERMINATED,
	STATUS_JSON,
};

/* For a program: every change, sorted by path. `selected` says which, or is NULL for all. */
void status_print(FILE *out, const struct changes *changes, const bool *selected,
		  enum status_format format);
