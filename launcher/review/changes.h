/*
 * What a jail changed, found by comparing its union with its base along the names that the upper
 * layer touches. The cost follows the number of changes, not the size of the base.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "launcher/store.h"

/* A jail, stored or not. All is borrowed, and the upper layer is only read. */
struct jail_files {
	const struct view *view;
	int upper_fd, ledger_fd;
};

/* The values are the letters that `status` prints. */
enum change_kind {
	CHANGE_ADDED = 'A',
	CHANGE_MODIFIED = 'M',
	CHANGE_DELETED = 'D',
	CHANGE_RENAMED = 'R',
};

struct change {
	enum change_kind kind;
	/* Absolute, in the jail. For a deletion it is `base_path`. */
	char *path;
	/* Where `was` is in the base, or for an addition where it would be. May be NULL then. */
	char *base_path;
	/* As the unions show them. An absent side is all zero. */
	struct stat was, now;
	/* The base path of a file that `now` is another name for, unaltered. Or NULL. */
	char *twin;
	/* A rename whose contents or attributes changed too. */
	bool edited;
	/* `was` is a directory that still holds something the jail could not see. */
	bool holds_unseen;
};

struct change_counts {
	size_t added, modified, deleted, renamed;
};

struct changes {
	/* Sorted by `path`. Each entry of an added or deleted tree is a change of its own. */
	struct change *items;
	size_t count;
	struct change_counts counts;
	/* Names of changed files with several hard links that a bounded search did not find. */
	size_t unfound_links;

	struct jail_files files;
	/* The open unions (sides.h). NULL when the upper layer is empty. */
	struct sides *sides;
};

/* Records the error. `files->view` and the descriptors must outlive the result. */
int changes_list(const struct jail_files *files, struct changes **result);

/* Accepts NULL. */
void changes_free(struct changes *changes);

/* For AUTO(changes_release). */
static inline void changes_release(struct changes **changes)
{
	changes_free(*changes);
}
