/*
 * The union's mount. A short-lived process makes it, in a new user and mount namespace but in the
 * host's pid namespace, by which the kernel then numbers the callers in its requests.
 */
#pragma once

#include "launcher/jail/identity.h"

/* Where it is attached in that namespace: over a directory that every host has and no jail uses. */
#define UNION_STAGE "/dev/pts"

/*
 * As fork: the child is the mounter, and finds its end of a channel in `*channel`, as does the
 * parent. Only the parent sees a failure. Records the error.
 */
pid_t union_mount_spawn(const struct identity *identity, int *channel);

/* In the mounter. It sends the /dev/fuse descriptor to `server`. Records the error. */
int union_mount(const struct identity *identity, int channel, int server);
