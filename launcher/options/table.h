/* The one table of options. It drives the command line, policy files and --help. */
#pragma once

#include "launcher/options.h"

enum option_traits {
	FOR_RUN = 1 << OPTIONS_FOR_RUN,
	FOR_START = 1 << OPTIONS_FOR_START,
	FOR_BOTH = FOR_RUN | FOR_START,
	/* It may stand alone, so on the command line its value must follow an "=". */
	VALUE_OPTIONAL = 1 << 2,
};

struct option_spec {
	const char *name;
	/* What --help calls the value. NULL for a switch. */
	const char *value_name;
	const char *summary;
	unsigned traits;
	/* NULL for --policy and --help, which the parsers act on themselves. */
	int (*set)(const struct option_spec *spec, struct options *options, const char *value);
	/* For `set`: the offset of a field, or the kind of a rule. */
	size_t detail;
	/* Starts a section of --help. */
	const char *heading;
};

extern const struct option_spec option_table[];
extern const size_t option_count;

/* By exact name, without dashes. NULL if there is none. */
const struct option_spec *option_find(const char *name);
const char *option_nearest(const char *typo, enum options_for command);

/* Whether `command` takes the option, and `value` (NULL if none) is there. Records the error. */
int option_check(const struct option_spec *spec, enum options_for command, const char *value);

void options_print_help(enum options_for command);
