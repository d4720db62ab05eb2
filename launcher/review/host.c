#include "launcher/review/host.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"

struct host host_at(int root_fd)
{
	return (struct host){ .root_fd = root_fd, .dir_fd = -1 };
}

void host_release(struct host *host)
{
	free(take_pointer(&host->dir));
	close_fd(&host->dir_fd);
}

int host_parent(struct host *host, const char *path, const char **name)
{
	AUTO_FREE char *dir = path_parent(path);

	*name = path[1] ? path_name(path) : ".";
	if (host->dir && strcmp(dir, host->dir) == 0)
		return host->dir_fd;

	bool below = host->dir && path_within(dir, host->dir);
	int fd = open_beneath(below ? host->dir_fd : host->root_fd,
			      below ? path_below(dir, host->dir) : dir, O_PATH | O_DIRECTORY);
	if (fd < 0)
		return fd == -ELOOP || fd == -ENOTDIR ? -ENOENT : fd;
	host_release(host);
	host->dir = take_pointer(&dir);
	host->dir_fd = fd;
	return fd;
}

int host_stat(struct host *host, const char *path, struct stat *attributes)
{
	const char *name;
	int dir = host_parent(host, path, &name);

	*attributes = (struct stat){ 0 };
	return dir < 0 ? dir : SYS(fstatat(dir, name, attributes, AT_SYMLINK_NOFOLLOW));
}

int volume_of(int dir_fd, const char *name, struct volume *volume)
{
	struct statx found = { 0 };
	int rc = SYS(statx(dir_fd, name, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT,
			   STATX_TYPE | STATX_MNT_ID, &found));

	/* The subvolumes of btrfs share a mount and differ in their device numbers. */
	*volume = (struct volume){ found.stx_mnt_id,
				   makedev(found.stx_dev_major, found.stx_dev_minor) };
	return rc;
}

int host_volume(struct host *host, const char *path, struct volume *volume)
{
	const char *name;
	int dir = host_parent(host, path, &name);

	return dir < 0 ? dir : volume_of(dir, name, volume);
}

bool volume_equal(struct volume a, struct volume b)
{
	return a.mount == b.mount && a.device == b.device;
}

bool same_version(const struct stamp *stamp, const struct stat *attributes)
{
	struct stamp found = stamp_of(attributes);

	if (S_ISDIR(stamp->mode))
		return S_ISDIR(found.mode) && found.ino == stamp->ino;
	found.ctime = stamp->ctime;
	return stamp_equal(&found, stamp);
}

bool untouched_since(const struct stamp *stamp, const struct stat *attributes)
{
	return same_version(stamp, attributes) &&
	       (S_ISDIR(stamp->mode) || stamp_of(attributes).ctime == stamp->ctime);
}
