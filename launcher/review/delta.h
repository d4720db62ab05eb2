/* The difference between two files' bytes, in git's formats. libgit2 works it out. */
#pragma once

#include <stdio.h>

struct bytes {
	char *data;
	size_t length;
};

/* Each records the error. The lines are the files' own bytes, with nothing escaped. */
int delta_print_hunks(FILE *out, struct bytes old, struct bytes new);

/* "index OLD..NEW" and a "GIT binary patch". A side without `data` is a file that is absent. */
int delta_print_binary(FILE *out, struct bytes old, struct bytes new);
