/* One difference between a jail and its base. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "unionfuse/ledger.h"

/* The values are the letters that `status` prints. */
enum change_kind {
	CHANGE_ADDED = 'A',
	CHANGE_MODIFIED = 'M',
	CHANGE_DELETED = 'D',
	CHANGE_RENAMED = 'R',
};

/* Below a renamed directory, a file's path in the jail is not its path in the base. */
struct change {
	enum change_kind kind;
	/* Absolute, in the jail. For a deletion it is `base_path`. */
	char *path;
	/* Where `was` is in the base. NULL for an addition. */
	char *base_path;
	/* For an addition or a rename: the base path that `path` stands for, if there is one. */
	char *place;
	/* The base path of a file that `now` is another name for, unaltered. Or NULL. */
	char *twin;

	/* As the unions show them. An absent side is all zero. */
	struct stat was, now;
	/* The host's version of `was` when the jail took it. */
	struct stamp seen;
	/* A rename whose contents or attributes changed too. */
	bool edited;
	/* `was` is a directory that holds something the jail never saw, and so did not delete. */
	bool holds_unseen;
};

static inline bool renames_directory(const struct change *change)
{
	return change->kind == CHANGE_RENAMED && S_ISDIR(change->now.st_mode);
}

/* By deleting it, or by putting another type of file in its place. */
static inline bool removes_directory(const struct change *change)
{
	return S_ISDIR(change->was.st_mode) && !S_ISDIR(change->now.st_mode);
}

static inline bool adds_directory(const struct change *change)
{
	return S_ISDIR(change->now.st_mode) && !S_ISDIR(change->was.st_mode);
}

/* Whether `now` is a file with other hard links, in the jail or in the base. */
static inline bool has_several_names(const struct change *change)
{
	bool same_inode = change->was.st_ino == change->now.st_ino;

	return !S_ISDIR(change->now.st_mode) &&
	       (change->now.st_nlink > 1 || (same_inode && change->was.st_nlink > 1));
}

/* What root makes anew is root's, which says nothing of who should own it on the host. */
static inline bool is_roots_by_default(const struct stat *was, const struct stat *now)
{
	return was->st_ino != now->st_ino && now->st_uid == 0 && now->st_gid == 0;
}

struct change_counts {
	size_t added, modified, deleted, renamed;
};

/* An edited rename counts twice, as it takes two lines of `status`. */
static inline void count_change(struct change_counts *counts, const struct change *change)
{
	counts->added += change->kind == CHANGE_ADDED;
	counts->modified += change->kind == CHANGE_MODIFIED || change->edited;
	counts->deleted += change->kind == CHANGE_DELETED;
	counts->renamed += change->kind == CHANGE_RENAMED;
}
