/* The mounts of this process, from /proc/self/mountinfo. */
#pragma once

#include <stdint.h>

struct mount_line {
	uint64_t id;
	/* "MAJOR:MINOR" of the filesystem, and the directory of it that is mounted. */
	const char *device, *root;
	const char *point, *type;
	/* The filesystem's own, separated by commas. */
	const char *options;
};

/* Returns 0 to go on. Any other value ends the scan and becomes its result. */
typedef int mount_visitor(void *context, const struct mount_line *mount);

int mount_table_scan(mount_visitor *visit, void *context);
