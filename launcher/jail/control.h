/*
 * A started jail's control socket. The server greets each caller with a MESSAGE_READY whose value
 * says whether the changes are in memory. It answers MESSAGE_RESET, which brings a file of paths
 * that each end with a NUL, and exits on MESSAGE_STOP. A run stays connected, to learn of that.
 */
#pragma once

#include <sys/un.h>

#include "launcher/jail/channel.h"

/* The descriptors of the greeting. */
enum {
	CONTROL_UPPER,
	CONTROL_LEDGER,
	CONTROL_NOTICES,
	CONTROL_USER_NAMESPACE,
	CONTROL_MOUNT_NAMESPACE,
	/* A pidfd of the server. */
	CONTROL_PROCESS,
	CONTROL_FD_COUNT
};

/* It goes through the directory's descriptor, since an address holds only 107 bytes. */
struct sockaddr_un control_address(int jail_fd);

/* Returns the connection, or -ESRCH as in started.h. The caller releases `greeting`. */
int control_connect(int jail_fd, struct message *greeting);
