/*
 * What the server of a started jail does besides serving: it holds the namespaces in which the
 * union is mounted, and answers the control socket (control.h). All of the jail ends with it.
 */
#pragma once

#include "launcher/jail/server_process.h"
#include "unionfuse/union.h"

/* Record the jail's shape (shape.h), and return its listening socket. Records the error. */
int keeper_listen(const struct jail_plan *plan, uint64_t upper_bytes);

/*
 * Awaits MESSAGE_GO with the user and the mount namespace from the parent. Returns when told to
 * stop, or when `ended_fd` becomes readable.
 */
int keeper_serve(const struct server_orders *orders, struct unionfs *fs, int ended_fd,
		 int upper_fd);
