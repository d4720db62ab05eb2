#include "launcher/review/host.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"

struct host host_at(int root_fd)
{
	return (struct host){ .root_fd = root_fd };
}

static void leave_directory(struct host *host)
{
	struct open_directory *last = &host->trail[--host->depth];

	free(last->path);
	close_fd(&last->fd);
}

void host_release(struct host *host)
{
	while (host->depth > 0)
		leave_directory(host);
}

/* One step towards `dir` from the last open directory, or all of the way if the trail is full. */
static int descend(struct host *host, const char *dir)
{
	const struct open_directory *last = host->depth ? &host->trail[host->depth - 1] : NULL;
	const char *rest = path_below(dir, last ? last->path : "/");
	const char *end = strchrnul(rest, host->depth + 1 < MOST_OPEN_DIRECTORIES ? '/' : '\0');
	AUTO_FREE char *path = xstrndup(dir, (size_t)(end - dir));
	int fd = open_beneath(last ? last->fd : host->root_fd, path + (rest - dir),
			      O_PATH | O_DIRECTORY);

	if (fd < 0)
		return fd == -ELOOP || fd == -ENOTDIR ? -ENOENT : fd;
	if (host->depth == MOST_OPEN_DIRECTORIES)
		leave_directory(host);
	host->trail[host->depth++] = (struct open_directory){ take_pointer(&path), fd };
	return 0;
}

int host_parent(struct host *host, const char *path, const char **name)
{
	AUTO_FREE char *dir = path_parent(path);
	int rc = 0;

	*name = path[1] ? path_name(path) : ".";
	while (host->depth > 0 && !path_within(dir, host->trail[host->depth - 1].path))
		leave_directory(host);
	while (rc == 0 && (host->depth == 0 || strcmp(dir, host->trail[host->depth - 1].path) != 0))
		rc = descend(host, dir);
	return rc < 0 ? rc : host->trail[host->depth - 1].fd;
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
