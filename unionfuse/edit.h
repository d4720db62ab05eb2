/*
 * Changing a union. These check what keeps the union whole and what the path rules forbid;
 * permissions are the caller's business. A node that is handed out carries one reference.
 */
#pragma once

#include <sys/statvfs.h>

#include "unionfuse/union.h"

struct creation {
	/* With the file's type. */
	mode_t mode;
	/* Applied unless the directory has a default ACL. */
	mode_t umask;
	uid_t uid;
	gid_t gid;
	dev_t rdev;
	/* Of a symbolic link. */
	const char *target;
};

/* Any kind of file. With no `name`, a file that has none until union_link(), as by O_TMPFILE. */
int union_create(struct unionfs *fs, struct node *dir, const char *name,
		 const struct creation *creation, struct node **result, struct stat *attributes);

/* Takes one more reference to `node`. */
int union_link(struct unionfs *fs, struct node *node, struct node *dir, const char *name,
	       struct stat *attributes);

int union_unlink(struct unionfs *fs, struct node *dir, const char *name);
int union_rmdir(struct unionfs *fs, struct node *dir, const char *name);

/* `flags` as for renameat2(2): RENAME_NOREPLACE or RENAME_EXCHANGE. */
int union_rename(struct unionfs *fs, struct node *from_dir, const char *from_name,
		 struct node *to_dir, const char *to_name, unsigned flags);

enum {
	SET_MODE = 1,
	SET_UID = 2,
	SET_GID = 4,
	SET_SIZE = 8,
	SET_ATIME = 16,
	SET_MTIME = 32,
	/* Clear the bits that a write clears. A change of owner implies it. */
	DROP_SET_ID = 64,
};

/* Sets the fields of `wanted` that `what` names; a time may be UTIME_NOW. */
int union_setattr(struct unionfs *fs, struct node *node, const struct stat *wanted, unsigned what,
		  struct stat *attributes);

/*
 * Take from a file what a write takes: its capabilities, and with `set_id` those bits. Returns 1
 * if its mode may have changed.
 */
int union_drop_privileges(struct unionfs *fs, struct node *node, bool set_id);

/* Whether the last request about its extended attributes removed them. Asking clears that. */
bool union_just_lost_capabilities(struct unionfs *fs, struct node *node);

/* As setxattr(2) and removexattr(2). */
int union_setxattr(struct unionfs *fs, struct node *node, const char *name, const void *value,
		   size_t size, int flags);
int union_removexattr(struct unionfs *fs, struct node *node, const char *name);

/* Write at the end of the file, and say where that was. */
ssize_t union_append(struct unionfs *fs, struct node *node, const void *bytes, size_t size,
		     off_t *offset);

/* As the system calls of the same names. */
ssize_t union_pwrite(struct unionfs *fs, struct node *node, const void *bytes, size_t size,
		     off_t offset);
ssize_t union_copy_range(struct unionfs *fs, struct node *from, off_t from_offset, struct node *to,
			 off_t to_offset, size_t size);
int union_fallocate(struct unionfs *fs, struct node *node, int mode, off_t offset, off_t length);
off_t union_lseek(struct unionfs *fs, struct node *node, off_t offset, int whence);
int union_fsync(struct unionfs *fs, struct node *node, bool data_only);
int union_statvfs(struct unionfs *fs, struct statvfs *result);

/* Whether union_fsync() has a disk to wait for. */
bool union_syncs(const struct unionfs *fs);
