#include "launcher/jail/union_mount.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/mounts.h"
#include "common/scope.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/mounting.h"
#include "launcher/jail/process.h"
#include "launcher/remedies.h"

pid_t union_mount_spawn(const struct identity *identity, int *channel)
{
	pid_t mounter = process_spawn_with_channel(CLONE_NEWUSER | CLONE_NEWNS, channel);
	if (mounter <= 0)
		return mounter;

	int rc = identity_map(identity, mounter);
	if (rc < 0) {
		process_end(&mounter);
		return rc;
	}
	/* A mounter that has failed already says why. */
	(void)channel_tell(*channel, MESSAGE_GO, 0);
	return mounter;
}

static int attach_union(const struct identity *identity, int device)
{
	AUTO_FREE char *fd = xformat("fd=%d", device);
	AUTO_FREE char *user = xformat("user_id=%u", identity->uid);
	AUTO_FREE char *group = xformat("group_id=%u", identity->gid);
	const char *const settings[] = {
		"source=unionjail", "subtype=unionjail", "rootmode=40000", fd, user, group,
		/* Only in this user namespace and below it. */
		"allow_other",
		/* The jail's root has no capability with which to pass the kernel's own checks. */
		identity->uid == 0 ? NULL : "default_permissions", NULL
	};
	AUTO_CLOSE int tree = detached_new("fuse", settings, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);

	if (tree < 0)
		return tree;
	return SYS(move_mount(tree, "", AT_FDCWD, UNION_STAGE, MOVE_MOUNT_F_EMPTY_PATH));
}

int union_mount(const struct identity *identity, int channel, int server)
{
	/* The kernel wants it opened in the user namespace that mounts it. */
	AUTO_CLOSE int device = SYS(open("/dev/fuse", O_RDWR | O_CLOEXEC));
	/* Also after a failure: were we gone, mapping our ids would fail and hide the cause. */
	int rc = channel_expect(channel, "unionjail", MESSAGE_GO, &(struct message){ 0 });

	if (device < 0)
		return remedy(NEED_FUSE_DEVICE, fail(device, "cannot open /dev/fuse"));
	if (rc == 0)
		rc = identity_assume(identity);
	if (rc < 0)
		return rc;
	rc = attach_union(identity, device);
	if (rc < 0)
		return remedy(NEED_MOUNTS, fail(rc, "cannot mount the union"));
	rc = channel_pass(server, MESSAGE_GO, device);
	/* A server that has failed already says why. */
	return rc < 0 && rc != -EPIPE ? fail(rc, "cannot reach the union's server") : 0;
}
