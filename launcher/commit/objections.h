/* The reasons why a commit or an undo will not begin, listed on standard error as they are found.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum objection {
	/* The host changed, and --force would go ahead. */
	OBJECTION_CONFLICT,
	/* The host changed, and there is no way ahead. */
	OBJECTION_IMPASSE,
	/* We may not write there. */
	OBJECTION_DENIED,
	OBJECTION_KINDS
};

struct objections {
	bool force;
	size_t counts[OBJECTION_KINDS], total;
};

void object(struct objections *objections, enum objection kind, const char *path, const char *why);

/*
 * 0 if there were none. Otherwise says that nothing was changed, and returns STATUS_PARTIAL for a
 * conflict, or else a negative errno with the error recorded. `command` is "commit" or "undo".
 */
int objections_conclude(const struct objections *objections, const char *command);

/* A conflict that was met on the way, as -ESTALE, is printed and becomes STATUS_PARTIAL. */
int conflict_status(int rc);
