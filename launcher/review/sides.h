/*
 * A jail's two sides, opened for reading: the union as the jail left it, and the bare base.
 *
 * Neither has path rules, because those can differ from run to run. What the jail saw of the base
 * is told by the ledger for what it touched, and by the latest run's rules for all else. Nodes
 * looked up here stay until the sides are closed.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "launcher/view.h"
#include "unionfuse/ledger.h"
#include "unionfuse/union.h"

/* A jail, stored or not. All is borrowed. */
struct jail_files {
	const struct view *view;
	int upper_fd, ledger_fd;
};

struct sides {
	const struct view *view;
	/* The topmost first. */
	int *lower_fds;
	size_t lower_count;
	struct unionfs *jail, *base;
	/* The base under the rules, opened when it is first needed. */
	struct unionfs *ruled;
	struct ledger *ledger;
};

/* Records the error. The caller closes the result in any case. */
int sides_open(const struct jail_files *files, struct sides **result);
void sides_close(struct sides *sides);

/* The same for changing the jail, and with no `ledger`. */
int sides_open_writable(const struct jail_files *files, struct sides **result);

static inline void sides_release(struct sides **sides)
{
	sides_close(*sides);
}

/* The version of a base path that the jail copied, deleted or replaced. NULL if there is none. */
const struct stamp *sides_stamp(const struct sides *sides, const char *base_path);

/* Whether the rules let the jail see a base path that exists. In doubt they do not. */
bool sides_shown(struct sides *sides, const char *base_path);

/* The host's own attributes of a base path, from the topmost layer that has it. */
int sides_stat_host(const struct sides *sides, const char *base_path, struct stat *attributes);

/* Make the ledger say that the jail saw this version of a path, or with NULL that it saw none. */
int ledger_revise(int ledger_fd, const char *base_path, const struct stamp *stamp);
