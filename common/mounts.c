#include "common/mounts.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mount.h>

#include "common/alloc.h"
#include "common/scope.h"

static int apply_setting(int context, const char *setting)
{
	const char *equals = strchrnul(setting, '=');
	AUTO_FREE char *key = xstrndup(setting, (size_t)(equals - setting));

	return SYS(*equals ? fsconfig(context, FSCONFIG_SET_STRING, key, equals + 1, 0)
			   : fsconfig(context, FSCONFIG_SET_FLAG, key, NULL, 0));
}

int detached_new(const char *type, const char *const *settings, unsigned attributes)
{
	AUTO_CLOSE int context = SYS(fsopen(type, FSOPEN_CLOEXEC));
	int rc = context;

	for (; rc >= 0 && *settings; settings++)
		rc = apply_setting(context, *settings);
	if (rc >= 0)
		rc = SYS(fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0));
	return rc < 0 ? rc : SYS(fsmount(context, FSMOUNT_CLOEXEC, attributes));
}

int detached_tmpfs(uint64_t bytes, uint64_t inodes)
{
	AUTO_FREE char *size = xformat("size=%" PRIu64, bytes);
	AUTO_FREE char *files = xformat("nr_inodes=%" PRIu64, inodes);
	const char *settings[4] = { "mode=0700" }, **next = settings + 1;

	if (bytes)
		*next++ = size;
	if (inodes)
		*next = files;
	return detached_new("tmpfs", settings, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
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
