/*
 * Stored jails: one private directory each, under the state directory. docs/jails.md has the
 * format. Every function records the cause of a failure.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "launcher/view.h"

/* In a jail's directory while a commit or an undo is unfinished. It then opens only exclusively. */
#define STORE_PENDING "pending"

enum store_access {
	/* To read the jail or run in it, beside others who do. */
	STORE_SHARED,
	/* To commit, undo or reset it. */
	STORE_EXCLUSIVE,
	/* Exclusive, and only to remove it: a jail that we cannot read will do. */
	STORE_DISPOSAL,
};

struct store {
	char *name, *path;
	/* The ledger is O_APPEND. Access lasts while any process keeps `lock_fd` open. */
	int dir_fd, upper_fd, ledger_fd, lock_fd;
	struct view view;
};

/*
 * The state directory, absolute and free of symbolic links, for the caller to free. It need not
 * exist yet. NULL, with the error recorded, when the environment names none and there is no home.
 */
char *store_home(void);

/* -ENOENT for a jail that does not exist, -EBUSY when another command excludes this one. */
int store_open(const char *name, enum store_access access, struct store **result);

/*
 * Shared access for `run` and `start`, making the jail on first use. Of `wanted`, only the bases,
 * `image_layers` and `one_owner` count. With no bases the jail's own stand, and other bases than
 * its own are refused: mount what `(*result)->view` names.
 */
int store_open_or_create(const char *name, const struct view *wanted, struct store **result);

/* Makes an empty jail and opens it exclusively. -EEXIST if the name is taken. */
int store_create(const char *name, const struct view *view, struct store **result);

/*
 * Become the one process that writes the upper layer, or get -EBUSY. Returns a descriptor for the
 * union's server to keep. A started jail's server keeps this one, and not `lock_fd`.
 */
int store_claim(const struct store *store);

/* Remember the rules that the upper is about to be served under. Writes only what differs. */
int store_set_rules(struct store *store, const struct path_rule *rules, size_t rule_count,
		    bool own_files_only);

/* Delete a jail that is open for more than shared access. The caller still closes it. */
int store_remove(struct store *store);

/* Each jail's name, in order. A nonzero result ends the walk and becomes ours. */
int store_each(int (*visit)(void *context, const char *name), void *context);

/* Accepts NULL. */
void store_close(struct store *store);

/* For AUTO(store_release). */
static inline void store_release(struct store **store)
{
	store_close(*store);
}
