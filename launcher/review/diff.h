/* A jail's changes as a git-style diff. */
#pragma once

#include <stdio.h>

#include "launcher/review/sides.h"

struct diff_request {
	/* As the user wrote them. None means all. */
	char *const *paths;
	size_t path_count;
	/* Spell out the changes to binary files too. */
	bool binary;
};

/* With colour and a pager if `out` is a terminal. Records the error. */
int diff_print(FILE *out, const struct jail_files *files, const struct diff_request *request);
