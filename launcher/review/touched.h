/*
 * The tree of names that the upper layer touches. It is gathered whole before anything is compared,
 * since a base directory that is gone from its place may turn up anywhere.
 */
#pragma once

#include "common/pathmap.h"
#include "common/strings.h"
#include "launcher/review/sides.h"

struct touched {
	char *name;
	/* NULL for a name that the jail deleted. */
	struct node *node;
	struct stat now;
	/* The base directory that this one is, in its place or renamed. Or NULL. */
	char *origin;
	/* Sorted by name. */
	struct touched *children;
	size_t count;
};

struct touched_tree {
	struct touched root;
	/* The origin of each directory, to its `struct touched`. */
	struct pathmap origins;
	/*
	 * Base directories whose rename counts as a copy and a deletion. The tree holds all that
	 * they show under the new name, though the upper layer and the ledger do not.
	 */
	struct pathmap copied;
};

/*
 * A rename counts as a copy when the host could not make it, between two filesystems, and with
 * `no_renames` always. Records the error. The caller releases the zeroed `tree` in any case.
 */
int touched_gather(struct sides *sides, bool no_renames, struct touched_tree *tree);
void touched_release(struct touched_tree *tree);

bool touched_has_child(const struct touched *dir, const char *name);

/* Refuses a tree too deep to walk by recursion. Records the error. */
int check_depth(size_t depth, const char *path);

/* The names that a union gives for a directory, sorted. */
typedef int name_lister(struct unionfs *fs, struct node *dir, name_visitor *visit, void *context);
int names_gather(struct strings *names, name_lister *list, struct unionfs *fs, struct node *dir);
