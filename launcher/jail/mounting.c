#include "launcher/jail/mounting.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/mounts.h"
#include "common/scope.h"
#include "common/tree.h"

int mounting_attach(int tree, int dir_fd, const char *path)
{
	AUTO_CLOSE int point = tree < 0 ? tree : open_beneath(dir_fd, path, O_PATH);

	if (point < 0)
		return point;
	return SYS(
		move_mount(tree, "", point, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH));
}

int mounting_bind(int source_dir_fd, const char *source, int dir_fd, const char *path,
		  uint64_t attributes)
{
	AUTO_CLOSE int tree = detached_clone(source_dir_fd, source, attributes);

	return mounting_attach(tree, dir_fd, path);
}

int mounting_tmpfs(int dir_fd, const char *path, mode_t mode, struct tmpfs_caps caps)
{
	AUTO_CLOSE int tree = detached_tmpfs(caps.bytes, caps.inodes);
	int rc = mounting_attach(tree, dir_fd, path);

	if (rc == 0)
		rc = SYS(fchmodat(tree, ".", mode, 0));
	return rc < 0 ? rc : take_fd(&tree);
}

int mounting_make_read_only(int dir_fd, const char *path)
{
	struct mount_attr change = { .attr_set = MOUNT_ATTR_RDONLY };

	return SYS(mount_setattr(dir_fd, path, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, &change,
				 sizeof(change)));
}

int mounting_make_point(int dir_fd, const char *path, bool directory)
{
	AUTO_CLOSE int dir = -1;
	AUTO_FREE char *names = xstrdup(path);
	char *rest, *name = strtok_r(names, "/", &rest);

	while (name) {
		char *next = strtok_r(NULL, "/", &rest);
		int parent = dir < 0 ? dir_fd : dir;
		int rc = SYS(next || directory ? mkdirat(parent, name, 0755)
					       : mknodat(parent, name, S_IFREG | 0644, 0));

		if (rc == 0 || rc == -EEXIST)
			rc = next ? open_beneath(parent, name, O_PATH | O_DIRECTORY) : 0;
		if (rc < 0 || !next)
			return rc;
		close_fd(&dir);
		dir = rc;
		name = next;
	}
	return 0;
}
