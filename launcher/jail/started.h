/*
 * Talking to a started jail: one whose union a background process keeps mounted. That process
 * listens on the socket STARTED_SOCKET in the stored jail's own directory, which no jail can see.
 * It holds the upper layer's lock, so others open the union with `inspect`.
 *
 * `jail_fd` is that directory, and O_PATH will do. Each function returns -ESRCH, with no error
 * recorded, when the jail is not started. Any other failure is recorded.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define STARTED_SOCKET "control"

struct started {
	/* Its changes are in a tmpfs, and end with it. */
	bool in_memory;
	/* What the server writes to, in memory or not. The caller closes both. */
	int upper_fd, ledger_fd;
};

/* Returns 0 when the jail is started. `result` may be NULL. */
int started_query(int jail_fd, struct started *result);

/* Have the server do union_reset() of each absolute path. */
int started_reset(int jail_fd, char *const *paths, size_t count);

/* Unmount it, which ends any run on it. Returns when its processes are gone. */
int started_stop(int jail_fd);
