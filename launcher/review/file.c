#include "launcher/review/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/xattr.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"

enum {
	COMPARE_CHUNK = 65536
};

/* The xattr calls take no directory descriptor, and the last component is not followed. */
static char *xattr_path(int dir_fd, const char *name)
{
	return path_join(fd_path(dir_fd).text, name);
}

int file_from_union(struct file *file, struct unionfs *fs, struct node *node)
{
	int rc = union_getattr(fs, node, &file->attributes);

	if (rc == 0 && S_ISREG(file->attributes.st_mode))
		rc = file->fd = union_open_contents(fs, node);
	else if (rc == 0 && S_ISLNK(file->attributes.st_mode))
		rc = union_readlink(fs, node, &file->target);
	return rc < 0 ? rc : union_xattrs(fs, node, &file->xattrs);
}

int file_from_union_path(struct file *file, struct unionfs *fs, const char *path)
{
	struct node *node;
	int rc = union_resolve(fs, path, &node, &file->attributes);

	return rc < 0 ? rc : file_from_union(file, fs, node);
}

int file_from_host(struct file *file, int dir_fd, const char *name)
{
	AUTO_CLOSE int handle = open_beneath(dir_fd, name, O_PATH);
	AUTO_FREE char *path = xattr_path(dir_fd, name);
	int rc = handle < 0 ? handle : SYS(fstat(handle, &file->attributes));

	if (rc == 0 && S_ISREG(file->attributes.st_mode))
		rc = file->fd = SYS(open(fd_path(handle).text, O_RDONLY | O_CLOEXEC));
	else if (rc == 0 && S_ISLNK(file->attributes.st_mode))
		rc = read_link_at(handle, "", &file->target);
	return rc < 0 ? rc : xattr_set_read(path, &file->xattrs);
}

void file_release(struct file *file)
{
	xattr_set_release(&file->xattrs);
	free(take_pointer(&file->target));
	close_fd(&file->fd);
}

static off_t next_data(const struct file *file, off_t at)
{
	off_t found = SYS(lseek(file->fd, at, SEEK_DATA));

	return found == -ENXIO ? file->attributes.st_size : found < 0 ? at : found;
}

static bool same_bytes(const struct file *a, const struct file *b)
{
	AUTO_FREE char *ours = xrealloc(NULL, 2, COMPARE_CHUNK);
	char *theirs = ours + COMPARE_CHUNK;

	for (off_t at = 0; at < a->attributes.st_size;) {
		ssize_t got = pread(a->fd, ours, COMPARE_CHUNK, at);

		if (got <= 0 || pread(b->fd, theirs, (size_t)got, at) != got ||
		    memcmp(ours, theirs, (size_t)got) != 0)
			return false;
		at += got;
		if (at < a->attributes.st_size) {
			/* A hole in both can be terabytes long. */
			off_t first = next_data(a, at), second = next_data(b, at);

			at = first < second ? first : second;
		}
	}
	return true;
}

bool file_same_contents(const struct file *a, const struct file *b)
{
	mode_t type = a->attributes.st_mode & S_IFMT;

	if (type != (b->attributes.st_mode & S_IFMT))
		return false;
	if (type == S_IFREG)
		return a->attributes.st_size == b->attributes.st_size && same_bytes(a, b);
	if (type == S_IFLNK)
		return strcmp(a->target, b->target) == 0;
	return a->attributes.st_rdev == b->attributes.st_rdev;
}

bool xattr_is_harmless(const char *name)
{
	static const char user[] = "user.", acl[] = "system.posix_acl_";

	return strncmp(name, user, strlen(user)) == 0 || strncmp(name, acl, strlen(acl)) == 0;
}

int file_create(const struct file *file, int dir_fd, const char *name)
{
	mode_t type = file->attributes.st_mode & S_IFMT;

	if (type == S_IFDIR)
		return SYS(mkdirat(dir_fd, name, 0700));
	if (type == S_IFLNK)
		return SYS(symlinkat(file->target, dir_fd, name));
	if (type != S_IFREG)
		return SYS(mknodat(dir_fd, name, type | 0600, file->attributes.st_rdev));

	AUTO_CLOSE int fd = open_beneath(dir_fd, name, O_WRONLY | O_CREAT | O_EXCL);
	int rc = fd < 0 ? fd : copy_contents(file->fd, fd, file->attributes.st_size);
	/* A network filesystem reports a full disk only here. */
	return rc < 0 ? rc : SYS(close(take_fd(&fd)));
}

static int write_xattrs(const struct file *file, const char *path)
{
	struct xattr xattr;

	for (size_t at = 0; xattr_next(&file->xattrs, &at, &xattr);) {
		int rc = SYS(lsetxattr(path, xattr.name, xattr.value, xattr.size, 0));

		/* As with cp -a, neither a filesystem that has none nor a label stops the copy. */
		if (rc < 0 && rc != -EOPNOTSUPP && xattr_is_harmless(xattr.name))
			return rc;
	}
	return 0;
}

int file_apply_xattrs(const struct file *file, int dir_fd, const char *name)
{
	AUTO_FREE char *path = xattr_path(dir_fd, name);
	AUTO_XATTRS struct xattr_set present = { 0 };
	int rc = xattr_set_read(path, &present);
	struct xattr xattr;

	xattr_set_filter(&present, xattr_is_harmless);
	for (size_t at = 0; rc == 0 && xattr_next(&present, &at, &xattr);)
		rc = SYS(lremovexattr(path, xattr.name));
	return rc < 0 ? rc : write_xattrs(file, path);
}

int file_dress(const struct file *file, int dir_fd, const char *name)
{
	const struct stat *wanted = &file->attributes;
	const struct timespec times[] = { wanted->st_atim, wanted->st_mtim };
	AUTO_FREE char *path = xattr_path(dir_fd, name);

	/* In this order: chown clears set-id bits, and setting an xattr takes write permission. */
	int rc = SYS(fchownat(dir_fd, name, wanted->st_uid, wanted->st_gid, AT_SYMLINK_NOFOLLOW));
	if (rc == 0)
		rc = write_xattrs(file, path);
	if (rc == 0 && !S_ISLNK(wanted->st_mode))
		rc = SYS(fchmodat(dir_fd, name, wanted->st_mode & ALLPERMS, 0));
	return rc < 0 ? rc : SYS(utimensat(dir_fd, name, times, AT_SYMLINK_NOFOLLOW));
}

const char *file_type_name(mode_t mode)
{
	static const char *const names[] = {
		[DT_REG] = "file",  [DT_DIR] = "directory", [DT_LNK] = "symlink",
		[DT_FIFO] = "fifo", [DT_SOCK] = "socket",
	};
	size_t type = IFTODT(mode);

	return type < ARRAY_SIZE(names) && names[type] ? names[type] : "device";
}
