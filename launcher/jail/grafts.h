/* The mounts that options ask for: --bind, --tmpfs and --read-only, and those that guard a bind. */
#pragma once

#include "launcher/jail/plan.h"

/* At one path they are mounted in this order. */
enum graft_kind {
	GRAFT_TMPFS,
	GRAFT_BIND,
	/* The host's RESOLVER_FILE, read-only. */
	GRAFT_RESOLVER,
	/* A directory mounted on itself, so that it cannot be renamed. */
	GRAFT_PIN,
	GRAFT_READ_ONLY,
	GRAFT_MASK,
};

struct graft {
	enum graft_kind kind;
	char *path;
	/* A detached copy of the host's path, if only the supervisor could make it. Or -1. */
	int tree;
};

/* Sorted, so that each comes after those above it. */
struct grafts {
	struct graft *items;
	size_t count;
};

/* In the supervisor. Records the error. In every case the caller releases `grafts`. */
int grafts_prepare(const struct jail_plan *plan, struct grafts *grafts);
void grafts_release(struct grafts *grafts);

/* In init, whose root is still the host's, once the system's mounts are below `root`. */
int grafts_mount(const struct jail_plan *plan, const struct grafts *grafts, int root);
