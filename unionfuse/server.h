/* Serves a union to the kernel, and keeps the kernel's caches true while the base changes. */
#pragma once

#include <stdbool.h>

#include "unionfuse/union.h"

struct fuse_args;
struct server;

struct server_config {
	/* The /dev/fuse descriptor of a mount that exists already. The server takes it over. */
	int fuse_fd;
	/*
	 * The only caller is a jail's root, who holds no capabilities but expects to pass every
	 * check. The mount must then lack default_permissions; otherwise it must have it.
	 */
	bool superuser;
	/* The options that libfuse was given for the mount, or NULL. */
	const struct fuse_args *libfuse_args;
};

/* First, in the process that is to serve. Its umask becomes 0. */
void server_prepare_process(void);

/*
 * Returns once the server's threads run, with all signals blocked in them. They need /proc.
 * Records the cause of a failure.
 */
int server_start(struct unionfs *fs, const struct server_config *config, struct server **result);

/* Becomes readable when the filesystem is unmounted or the connection is cut. */
int server_ended_fd(const struct server *server);

/*
 * Wait for that, and release the server. A process may as well exit, or be killed, at any moment:
 * the upper layer is whole between any two system calls.
 */
int server_finish(struct server *server);
