/* How much a jail may store: what the user set, or else defaults that protect the host. */
#pragma once

#include <stdint.h>

#include "launcher/options.h"

struct tmpfs_caps {
	uint64_t bytes, inodes;
};

/* For an upper layer in memory. */
struct tmpfs_caps caps_for_upper(const struct limits *limits);

/* For /dev/shm, and for each --tmpfs. */
struct tmpfs_caps caps_for_scratch(const struct limits *limits);

/* `union_config.upper_limit` for an upper layer in the directory `upper_fd`. Records the error. */
int caps_for_stored_upper(const struct limits *limits, int upper_fd, uint64_t *bytes);
