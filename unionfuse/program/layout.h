/* From the directories on the command line to an open union, refusing overlaps that cannot work. */
#pragma once

#include "unionfuse/program/address.h"
#include "unionfuse/program/arguments.h"
#include "unionfuse/union.h"

struct layout {
	struct address mountpoint, upper;
	int *lower_fds;
	size_t lower_count;
	int upper_fd;
	struct path_rule *rules;
	char **patterns;
	size_t rule_count, pattern_count;
	struct unionfs *fs;
};

/* Records the error. Close it even then. */
int layout_open(const struct arguments *arguments, struct layout *layout);
void layout_close(struct layout *layout);
