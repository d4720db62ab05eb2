/* One version of a file of any type, opened from a union or from the host, to compare or copy. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "unionfuse/union.h"

struct file {
	struct stat attributes;
	/* A regular file's contents, or -1. */
	int fd;
	/* A symbolic link's, or NULL. */
	char *target;
	struct xattr_set xattrs;
};

#define AUTO_FILE(name) AUTO(file_release) struct file name = { .fd = -1 }

/* Each fills an empty file, which the caller releases in any case. */
int file_from_union(struct file *file, struct unionfs *fs, struct node *node);
int file_from_union_path(struct file *file, struct unionfs *fs, const char *path);
int file_from_host(struct file *file, int dir_fd, const char *name);
void file_release(struct file *file);

/* The type, and the bytes, target or device number. What cannot be read counts as different. */
bool file_same_contents(const struct file *a, const struct file *b);

/* Whether an attribute is plain data or an ACL, and not one that the kernel grants power by. */
bool xattr_is_harmless(const char *name);

/* Make a new file of this type and contents, which only we can reach. */
int file_create(const struct file *file, int dir_fd, const char *name);

/* Give a file that exists the owner, extended attributes, mode and times of `file`. */
int file_dress(const struct file *file, int dir_fd, const char *name);

/* Only the extended attributes. Harmless ones that `file` lacks are removed. */
int file_apply_xattrs(const struct file *file, int dir_fd, const char *name);

/* "file", "directory", "symlink" and so on. */
const char *file_type_name(mode_t mode);
