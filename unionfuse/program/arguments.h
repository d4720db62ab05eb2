/* The command line of the unionfuse program, parsed to data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "unionfuse/fuse/libfuse.h"

struct arguments {
	/* The topmost first. */
	char **lowers;
	size_t lower_count;
	char *upper, *work, *mountpoint;
	uint64_t tmpfs_bytes;
	/* Given as UnionFS branches. */
	bool branches;
	bool image_layers, one_owner, foreground;
	/* All the rest, which is libfuse's. */
	struct fuse_args libfuse;
};

/* Returns 1 if it has printed help and nothing is left to do. Records the error. */
int mount_arguments_parse(int argc, char **argv, struct arguments *arguments);
void mount_arguments_release(struct arguments *arguments);
