/* What the counters of a jail's network namespace say that it attempted. */
#pragma once

#include <stdbool.h>

/* The namespace's counters, of IPv4 and of IPv6. -1 where there are none. */
enum {
	NETWORK_COUNTERS = 2
};

/* From inside the namespace, through the /proc below `root`. */
void traffic_open(int root, int counters[NETWORK_COUNTERS]);

/* Whether the jail has tried to reach beyond loopback, or to resolve a name. */
bool traffic_was_tried(const int counters[NETWORK_COUNTERS]);
