/* The supervisor's hold on the process that serves the union: its own child, or a started jail's.
 */
#pragma once

#include "launcher/jail/plan.h"
#include "launcher/report/notices.h"

struct serving {
	bool started;
	/* Of our own server, or 0. */
	pid_t pid;
	/* Readable when the server is ready, has failed, or is gone. */
	int channel;
	/* On which our own server awaits /dev/fuse. */
	int mount_channel;
	/* Those of a started jail, where its union is mounted. */
	int user_namespace, mount_namespace;

	/* `upper_fd` is -1 until the server is ready. */
	int upper_fd, ledger_fd;
	/* The cap on the upper layer. */
	uint64_t upper_bytes;
	struct notices *notices;
};

#define SERVING_NONE                                                                               \
	((struct serving){ .channel = -1,                                                          \
			   .mount_channel = -1,                                                    \
			   .user_namespace = -1,                                                   \
			   .mount_namespace = -1,                                                  \
			   .upper_fd = -1,                                                         \
			   .ledger_fd = -1 })

/*
 * Fork a server, without waiting for it. For `start` it is to become a started jail's (keeper.h),
 * and otherwise it dies with the caller. Records the error.
 */
int serving_launch(struct jail_plan *plan, struct serving *serving);

/* Use the server of the started jail that `plan` names. -ESRCH if there is none, as in started.h.
 */
int serving_join(struct jail_plan *plan, struct serving *serving);

/* Take the server's next word: that it is ready, or else why it is no more. Records the error. */
int serving_hear(struct serving *serving);

/* Also ends our own server. */
void serving_release(struct serving *serving);
