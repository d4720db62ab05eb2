/* The command line of all but `run` and `start`. One table gives its parser and its --help. */
#pragma once

#include <stddef.h>

enum {
	MAX_FLAGS = 2
};

struct syntax {
	const char *operands, *purpose;
	size_t min_operands, max_operands;
	struct flag {
		/* The long name may be NULL, or else the letter 0. */
		const char *name;
		char letter;
		/* What --help calls its value. NULL if it takes none. */
		const char *value;
		const char *help;
	} flags[MAX_FLAGS];
};

struct arguments {
	/* For each flag its value, or "" if it takes none. NULL when it was not given. */
	const char *flags[MAX_FLAGS];
	char **operands;
	size_t count;
};

/* `argv[0]` is the command's name. Returns 1 when it has printed help. Records the error. */
int syntax_parse(const struct syntax *syntax, int argc, char **argv, struct arguments *result);
