/*
 * Applying a jail's changes to its base, and taking them back. The jail is open for exclusive
 * access. Each returns 0, STATUS_PARTIAL after saying why, or a negative errno.
 */
#pragma once

#include "launcher/review/stored.h"

struct commit_request {
	/* As the user wrote them. None means all. */
	char *const *paths;
	size_t path_count;
	bool dry_run, force;
};

int commit_jail(const struct stored *jail, const struct commit_request *request);
int undo_commit(const struct stored *jail, bool force);
