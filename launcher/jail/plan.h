/* All that `run` and `start` decide about a jail before any of its processes exists. */
#pragma once

#include "launcher/jail/identity.h"
#include "launcher/options.h"
#include "launcher/paths/rules.h"
#include "launcher/store.h"

struct jail_plan {
	enum options_for command;
	struct options options;
	struct identity identity;
	/* NULL when the environment names none. */
	char *state_dir;
	/* NULL for an unnamed run. */
	struct store *store;
	struct path_rules rules;
	/* Borrows from the members above. */
	struct view view;
};

/* As options_parse: 1 means that help was printed. In every case the caller releases `plan`. */
int jail_plan_make(enum options_for command, int argc, char **argv, struct jail_plan *plan);
void jail_plan_release(struct jail_plan *plan);

/* Let an ordinary user be uid 0 in the jail. */
void jail_plan_as_root(struct jail_plan *plan);

/* Whether the upper layer is the stored jail's directory, rather than a tmpfs. */
static inline bool jail_plan_stores_changes(const struct jail_plan *plan)
{
	return plan->store && !plan->options.in_memory;
}

/* Whether the jail's tree lacks the host's way of finding name servers, and needs it. */
bool jail_plan_borrows_resolver(const struct jail_plan *plan);

#define RESOLVER_FILE "/etc/resolv.conf"
