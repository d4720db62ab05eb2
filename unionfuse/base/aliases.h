/*
 * The files that one kind of rule covers, by inode number, so that the rule also holds under
 * their other hard links. They are collected when a file first comes up that has links
 * outside its own directory.
 */
#pragma once

#include <pthread.h>

#include "unionfuse/base/layers.h"
#include "unionfuse/ledger.h"

enum {
	MOST_CLEARED = 64
};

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

	/* Until then: the files that needed no search, and how many names it took to tell. */
	struct stamp cleared[MOST_CLEARED];
	size_t cleared_count, names_read;
};

/* `file` is in `dir`. Thread-safe. May walk all that the rules cover. */
bool aliases_include(struct aliases *aliases, struct place *dir, const struct base_file *file);
