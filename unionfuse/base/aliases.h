/*
 * The files that one kind of rule covers, by inode number, so that the rule also holds under
 * their other hard links. They are collected when a file with several links first comes up.
 */
#pragma once

#include <pthread.h>

#include "unionfuse/base/layers.h"

struct aliases {
	/* PATH_HIDE or PATH_READ_ONLY. */
	enum path_rule_kind kind;
	struct place *root;
	unsigned find_flags;

	pthread_mutex_t lock;
	/* Sorted. */
	uint64_t *inos;
	size_t count;
	/* Wall-clock time, or 0. */
	time_t collected;
};

/* Thread-safe. May walk all that the rules cover. */
bool aliases_include(struct aliases *aliases, const struct base_file *file);
