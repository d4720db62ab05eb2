/*
 * What a jail changed, found by comparing its union with its base along the names that the upper
 * layer touches. The cost follows the number of changes, not the size of the base.
 */
#pragma once

#include "launcher/review/change.h"
#include "launcher/review/sides.h"

struct changes {
	/* In path_order(), deletions first. Each entry of a tree is a change of its own. */
	struct change *items;
	size_t count;
	struct change_counts counts;
	/* Names of changed files with several hard links that a bounded search did not find. */
	size_t unfound_links;

	struct jail_files files;
	/* NULL when the upper layer is empty. */
	struct sides *sides;
};

/* Only reads the jail, and records the error. What `files` borrows must outlive the result. */
int changes_list(const struct jail_files *files, struct changes **result);

/*
 * The same for an image layer, which can neither rename a directory nor link to a file in another
 * layer. Such a directory is deleted and added, and each name of such a file is listed.
 */
int changes_list_flat(const struct jail_files *files, struct changes **result);

/* Accepts NULL. */
void changes_free(struct changes *changes);

/* For AUTO(changes_release). */
static inline void changes_release(struct changes **changes)
{
	changes_free(*changes);
}
