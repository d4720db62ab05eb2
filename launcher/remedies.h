/* What to do about a host that lacks something we need. Start-up errors and `doctor` share it. */
#pragma once

enum need {
	/* Opening /dev/fuse. */
	NEED_FUSE_DEVICE,
	/* Making a user namespace, and writing its id maps. */
	NEED_USER_NAMESPACE,
	/* Making the other namespaces, and mounting tmpfs and FUSE in them. */
	NEED_MOUNTS,
	/* Mounting a fresh /proc. */
	NEED_PROC,
	NEED_SECCOMP,
	NEED_PTRACE,
};

/*
 * Add the way out to the error just recorded, from the negative errno `rc` and from the host's
 * settings. Yields `rc`: return remedy(NEED_FUSE_DEVICE, fail(fd, "cannot open /dev/fuse"));
 */
int remedy(enum need need, int rc);
