/* The id maps of user namespaces. Each function returns a negative errno on failure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct id_ranges {
	struct id_range {
		uint32_t first, count;
	} * items;
	size_t count;
};

/* The ids that a map such as /proc/self/uid_map gives its namespace. */
int id_ranges_read(const char *map_path, struct id_ranges *ranges);
void id_ranges_release(struct id_ranges *ranges);

/* For the new namespace of `pid`, or with 0 the caller's. All but root must deny groups. */
int id_maps_write(pid_t pid, bool deny_groups, const char *uid_map, const char *gid_map);

/* Enter a new user namespace that has only our own ids, and the `others` (CLONE_NEW*) with it. */
int unshare_as_self(int others);
