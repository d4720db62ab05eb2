/* Changing a file's mode, owner, size and times. */
#include <fcntl.h>

#include "unionfuse/acl.h"
#include "unionfuse/core/attributes.h"
#include "unionfuse/core/contents.h"
#include "unionfuse/core/copy_up.h"
#include "unionfuse/core/metadata.h"
#include "unionfuse/core/prefetch.h"
#include "unionfuse/edit.h"

#define SET_OWNER (SET_UID | SET_GID)
#define SET_TIMES (SET_ATIME | SET_MTIME)

/* Returns whether that changes anything. */
static bool apply_identity(const struct unionfs *fs, struct stat *st, const struct stat *wanted,
			   unsigned what)
{
	const struct stat before = *st;

	if (what & (DROP_SET_ID | SET_OWNER) && !S_ISDIR(st->st_mode))
		st->st_mode &= ~(mode_t)(S_ISUID | (st->st_mode & S_IXGRP ? S_ISGID : 0));
	if (what & SET_MODE && !S_ISLNK(st->st_mode))
		st->st_mode = (st->st_mode & S_IFMT) | (wanted->st_mode & ALLPERMS);
	if (what & SET_UID && !fs->config.one_owner)
		st->st_uid = wanted->st_uid;
	if (what & SET_GID && !fs->config.one_owner)
		st->st_gid = wanted->st_gid;
	return st->st_mode != before.st_mode || st->st_uid != before.st_uid ||
	       st->st_gid != before.st_gid;
}

/* May let go. */
static int set_identity(struct unionfs *fs, struct node *node, const struct stat *wanted,
			unsigned what)
{
	AUTO_XATTRS struct xattr_set xattrs = { 0 };
	bool inherited = !owns_attributes(node);
	struct stat st;
	int rc = attributes_of(fs, node, &st);

	if (rc == 0 && (inherited || what & SET_MODE))
		rc = xattrs_of(fs, node, &xattrs);
	if (rc < 0)
		return rc;

	bool changed = apply_identity(fs, &st, wanted, what);
	if (!changed && !inherited && what & SET_SIZE)
		return 0;
	return metadata_store(fs, node, &st,
			      acl_from_mode(&xattrs, st.st_mode) || inherited ? &xattrs : NULL);
}

static int set_times(struct unionfs *fs, struct node *node, const struct stat *wanted,
		     unsigned what)
{
	const struct timespec omit = { .tv_nsec = UTIME_OMIT };
	const struct timespec times[] = { what & SET_ATIME ? wanted->st_atim : omit,
					  what & SET_MTIME ? wanted->st_mtim : omit };
	AUTO_SPOT struct spot spot;
	int rc = spot_of_node(fs, node, &spot);

	return rc < 0 ? rc : SYS(utimensat(spot.fd, spot.path.text, times, AT_SYMLINK_NOFOLLOW));
}

/* Setting what a file has already must not fail only because we cannot read it. May let go. */
static bool changes_nothing(struct unionfs *fs, struct node *node, const struct stat *wanted,
			    unsigned what)
{
	struct stat st;

	return !(what & (SET_SIZE | SET_TIMES)) && attributes_of(fs, node, &st) == 0 &&
	       !apply_identity(fs, &st, wanted, what);
}

int union_setattr(struct unionfs *fs, struct node *node, const struct stat *wanted, unsigned what,
		  struct stat *attributes)
{
	LOCKED(fs);

	prefetch_await(fs, node);

	int rc = prepare_change(fs, node, what & SET_SIZE ? wanted->st_size : ALL_DATA);
	if (rc == -EACCES && changes_nothing(fs, node, wanted, what))
		return attributes ? attributes_of(fs, node, attributes) : 0;
	if (rc == 0 && (what & (SET_MODE | SET_OWNER | DROP_SET_ID) || !owns_attributes(node)))
		rc = set_identity(fs, node, wanted, what);
	if (rc == 0 && what & SET_SIZE)
		rc = contents_truncate(fs, node, wanted->st_size);
	if (rc == 0 && what & SET_TIMES)
		rc = set_times(fs, node, wanted, what);
	if (rc == 0 && attributes)
		rc = attributes_of(fs, node, attributes);
	return fs_check_full(fs, rc);
}

static struct facts recorded_facts(struct unionfs *fs, const struct node *node)
{
	LOCKED(fs);

	return node->record ? node->record->facts : (struct facts){ 0 };
}

int union_drop_privileges(struct unionfs *fs, struct node *node, bool set_id)
{
	const struct facts facts = recorded_facts(fs, node);
	int rc = facts.xattrs ? union_removexattr(fs, node, CAPABILITIES) : 0;

	if (rc < 0 && rc != -ENODATA)
		return rc;
	if (!set_id || !(facts.mode & (S_ISUID | S_ISGID)))
		return 0;
	rc = union_setattr(fs, node, &(struct stat){ 0 }, DROP_SET_ID, NULL);
	return rc < 0 ? rc : 1;
}
