#include "common/mounts.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mount.h>

#include "common/scope.h"

static int set_limit(int context, const char *key, uint64_t value)
{
	char text[24];

	if (value == 0)
		return 0;
	snprintf(text, sizeof(text), "%" PRIu64, value);
	return SYS(fsconfig(context, FSCONFIG_SET_STRING, key, text, 0));
}

int detached_tmpfs(uint64_t bytes, uint64_t inodes)
{
	AUTO_CLOSE int context = SYS(fsopen("tmpfs", FSOPEN_CLOEXEC));
	if (context < 0)
		return context;

	int rc = SYS(fsconfig(context, FSCONFIG_SET_STRING, "mode", "0700", 0));
	if (rc == 0)
		rc = set_limit(context, "size", bytes);
	if (rc == 0)
		rc = set_limit(context, "nr_inodes", inodes);
	if (rc == 0)
		rc = SYS(fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0));
	if (rc < 0)
		return rc;
	return SYS(fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV));
}

int detached_clone(int dir_fd, const char *path, uint64_t attributes)
{
	struct mount_attr change = { .attr_set = attributes, .propagation = MS_PRIVATE };
	AUTO_CLOSE int tree = SYS(open_tree(
		dir_fd, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH));
	if (tree < 0)
		return tree;

	int rc =
		SYS(mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof(change)));
	return rc < 0 ? rc : take_fd(&tree);
}
