/* The operations that go by name. */
#include <fcntl.h>
#include <limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "common/io.h"
#include "common/scope.h"
#include "tests/twin/describe.h"
#include "tests/twin/step.h"

static int open_entry(struct side *side, const struct step *step)
{
	return SYS(openat(side->root, step->path, O_PATH | O_NOFOLLOW | O_CLOEXEC));
}

static long do_stat(struct side *side, const struct step *step, struct outcome *outcome)
{
	struct stat attributes;
	int rc = SYS(fstatat(side->root, step->path, &attributes, AT_SYMLINK_NOFOLLOW));

	if (rc == 0) {
		describe_attributes(outcome->seen, &attributes, WITH_CHOSEN_TIMES);
		outcome->ino = attributes.st_ino;
	}
	return rc;
}

static long created(int rc, struct side *side, const struct step *step, struct outcome *outcome)
{
	outcome->newborn = true;
	return rc < 0 ? rc : do_stat(side, step, outcome);
}

static long do_mkdir(struct side *side, const struct step *step, struct outcome *outcome)
{
	return created(SYS(mkdirat(side->root, step->path, step->mode)), side, step, outcome);
}

/* The one device is 0:0, which anyone may make and which is a whiteout to overlayfs. */
static long do_mknod(struct side *side, const struct step *step, struct outcome *outcome)
{
	static const mode_t types[] = { S_IFREG, S_IFREG, S_IFREG, S_IFREG, S_IFREG, S_IFREG,
					S_IFREG, S_IFREG, S_IFIFO, S_IFCHR, S_IFSOCK };
	mode_t mode = PICK(types, step->variant) | step->mode;

	return created(SYS(mknodat(side->root, step->path, mode, 0)), side, step, outcome);
}

/* No path has a ".." in it, so no link leads out of the tree. */
static long do_symlink(struct side *side, const struct step *step, struct outcome *outcome)
{
	int rc = SYS(symlinkat(step->other_path, side->root, step->path));

	return created(rc, side, step, outcome);
}

static long do_link(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return SYS(linkat(side->root, step->path, side->root, step->other_path, 0));
}

static long do_unlink(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return SYS(unlinkat(side->root, step->path, 0));
}

static long do_rmdir(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return SYS(unlinkat(side->root, step->path, AT_REMOVEDIR));
}

static long do_rename(struct side *side, const struct step *step, struct outcome *outcome)
{
	static const unsigned choices[] = { 0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE };
	unsigned flags = PICK(choices, step->variant);

	fprintf(outcome->seen, " flags %u", flags);
	return SYS(renameat2(side->root, step->path, side->root, step->other_path, flags));
}

static long do_chmod(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return SYS(fchmodat(side->root, step->path, step->mode, 0));
}

static long do_chown(struct side *side, const struct step *step, struct outcome *outcome)
{
	const uid_t uids[] = { (uid_t)-1, geteuid(), 4201 };
	const gid_t gids[] = { (gid_t)-1, getegid(), 4202 };
	uid_t uid = PICK(uids, step->variant);
	gid_t gid = PICK(gids, step->slot);

	fprintf(outcome->seen, " to %d:%d", (int)uid, (int)gid);
	return SYS(fchownat(side->root, step->path, uid, gid, AT_SYMLINK_NOFOLLOW));
}

static long do_utimens(struct side *side, const struct step *step, struct outcome *outcome)
{
	struct timespec times[2];

	(void)outcome;
	step_times(step, times);
	return SYS(utimensat(side->root, step->path, times, AT_SYMLINK_NOFOLLOW));
}

static long do_readlink(struct side *side, const struct step *step, struct outcome *outcome)
{
	char target[PATH_MAX];
	ssize_t length = SYS(readlinkat(side->root, step->path, target, sizeof(target)));

	if (length > 0)
		describe_bytes(outcome->seen, target, (size_t)length);
	return length;
}

static long do_list(struct side *side, const struct step *step, struct outcome *outcome)
{
	AUTO_CLOSE int fd = open_entry(side, step);

	return fd < 0 ? fd : describe_listing(outcome->seen, fd);
}

static long do_truncate(struct side *side, const struct step *step, struct outcome *outcome)
{
	AUTO_CLOSE int fd = open_entry(side, step);

	(void)outcome;
	return fd < 0 ? fd : SYS(truncate(fd_path(fd).text, step->offset));
}

/* Within one page, so that it reaches the server as one request. */
static long do_poke(struct side *side, const struct step *step, struct outcome *outcome)
{
	AUTO_CLOSE int fd = side_open_file(side, step->path, O_WRONLY, 0);
	size_t room = (size_t)(4096 - step->offset % 4096);

	(void)outcome;
	if (fd < 0)
		return fd;
	return SYS(pwrite(fd, step_bytes(step), MIN(step->length, room), step->offset));
}

/* Linux appends whatever the offset. A FIFO refuses pwrite, and FUSE never hears of its writes. */
static long do_append(struct side *side, const struct step *step, struct outcome *outcome)
{
	AUTO_CLOSE int fd = side_open_file(side, step->path, O_WRONLY | O_APPEND, 0);

	(void)outcome;
	return fd < 0 ? fd : SYS(pwrite(fd, step_bytes(step), step->length, 0));
}

static long do_setxattr(struct side *side, const struct step *step, struct outcome *outcome)
{
	static const int flags[] = { 0, 0, XATTR_CREATE, XATTR_REPLACE };
	AUTO_CLOSE int fd = open_entry(side, step);

	describe_name(outcome->seen, step_xattr_name(step));
	if (fd < 0)
		return fd;
	return SYS(setxattr(fd_path(fd).text, step_xattr_name(step), step_bytes(step),
			    step->length % 200, PICK(flags, step->variant)));
}

static long do_removexattr(struct side *side, const struct step *step, struct outcome *outcome)
{
	AUTO_CLOSE int fd = open_entry(side, step);

	describe_name(outcome->seen, step_xattr_name(step));
	return fd < 0 ? fd : SYS(removexattr(fd_path(fd).text, step_xattr_name(step)));
}

static long do_xattrs(struct side *side, const struct step *step, struct outcome *outcome)
{
	AUTO_CLOSE int fd = open_entry(side, step);

	return fd < 0 ? fd : describe_xattrs(outcome->seen, fd_path(fd).text);
}

static struct posix_acl_xattr_entry acl_entry(uint16_t tag, unsigned permissions, uint32_t id)
{
	return (struct posix_acl_xattr_entry){ htole16(tag), htole16(permissions & 7),
					       htole32(id) };
}

static long do_setfacl(struct side *side, const struct step *step, struct outcome *outcome)
{
	static const char *const names[] = { "system.posix_acl_access",
					     "system.posix_acl_default" };
	const uint32_t nobody = (uint32_t)ACL_UNDEFINED_ID;
	const struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[5];
	} acl = {
		{ htole32(POSIX_ACL_XATTR_VERSION) },
		{ acl_entry(ACL_USER_OBJ, step->mode >> 6, nobody),
		  acl_entry(ACL_USER, step->slot, geteuid()),
		  acl_entry(ACL_GROUP_OBJ, step->other_slot, nobody),
		  acl_entry(ACL_MASK, step->mode >> 3, nobody),
		  acl_entry(ACL_OTHER, step->mode, nobody) },
	};
	const char *name = PICK(names, step->variant);
	AUTO_CLOSE int fd = open_entry(side, step);

	describe_name(outcome->seen, name);
	return fd < 0 ? fd : SYS(setxattr(fd_path(fd).text, name, &acl, sizeof(acl), 0));
}

const struct operation path_operations[] = {
	{ "mkdir", do_mkdir, 14, NEW_PATH | ATOMIC | BUILDS },
	{ "mknod", do_mknod, 20, NEW_PATH | ATOMIC | BUILDS },
	{ "symlink", do_symlink, 3, NEW_PATH | ATOMIC | BUILDS },
	{ "link", do_link, 9, NEW_OTHER_PATH | ATOMIC | BUILDS },
	{ "unlink", do_unlink, 30, ATOMIC },
	{ "rmdir", do_rmdir, 25, ON_DIRECTORY | ATOMIC },
	{ "rmdir-any", do_rmdir, 3, ATOMIC },
	{ "rename", do_rename, 20, NEW_OTHER_PATH | ATOMIC },
	{ "rename-over", do_rename, 25, ATOMIC },
	{ "rename-directory", do_rename, 10, ON_DIRECTORY | ATOMIC },
	{ "chmod", do_chmod, 5, ATOMIC | BUILDS },
	{ "chown", do_chown, 4, ATOMIC | BUILDS },
	{ "utimens", do_utimens, 14, ATOMIC },
	{ "truncate", do_truncate, 5, ATOMIC | BUILDS },
	{ "poke", do_poke, 8, ON_FILE | ATOMIC | BUILDS },
	{ "append", do_append, 12, ON_FILE | BUILDS },
	{ "setxattr", do_setxattr, 8, ATOMIC | BUILDS },
	{ "removexattr", do_removexattr, 15, ATOMIC },
	{ "setfacl", do_setfacl, 2, ATOMIC | BUILDS },
	{ "stat", do_stat, 25, 0 },
	{ "stat-absent", do_stat, 8, NEW_PATH },
	{ "readlink", do_readlink, 4, 0 },
	{ "list", do_list, 15, ON_DIRECTORY },
	{ "xattrs", do_xattrs, 6, 0 },
	{ 0 },
};
