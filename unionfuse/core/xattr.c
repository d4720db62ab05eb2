/* Extended attributes. The upper layer stores them itself, so its filesystem need have none. */
#include <sys/xattr.h>

#include "common/units.h"
#include "unionfuse/acl.h"
#include "unionfuse/core/attributes.h"
#include "unionfuse/core/copy_up.h"
#include "unionfuse/core/metadata.h"
#include "unionfuse/core/prefetch.h"
#include "unionfuse/core/stage.h"
#include "unionfuse/edit.h"

#define MOST_XATTR_BYTES MIB

static int check_xattr_name(const char *name)
{
	static const char *const spaces[] = { "user.", "trusted.", "security." };

	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++)
		if (strncmp(name, spaces[i], strlen(spaces[i])) == 0)
			return name[strlen(spaces[i])] ? 0 : -EINVAL;
	return strcmp(name, ACCESS_ACL) == 0 || strcmp(name, DEFAULT_ACL) == 0 ? 0 : -EOPNOTSUPP;
}

/* With no `value`, remove it. */
static int change_xattr(struct unionfs *fs, struct node *node, const char *name, const void *value,
			size_t size, int flags)
{
	LOCKED(fs);
	AUTO_XATTRS struct xattr_set set = { 0 };
	int rc = check_xattr_name(name);
	struct stat st;

	if (rc == 0)
		rc = xattrs_of(fs, node, &set);
	if (rc < 0)
		return rc;

	bool existed = xattr_delete(&set, name), is_acl = strncmp(name, "system.", 7) == 0;
	if (existed ? flags & XATTR_CREATE : flags & XATTR_REPLACE)
		return existed ? -EEXIST : is_acl && !value ? 0 : -ENODATA;
	if (value)
		xattr_put(&set, name, value, size);
	if (value && set.length > MOST_XATTR_BYTES)
		return -ENOSPC;

	rc = prepare_change(fs, node, ALL_DATA);
	if (rc == 0 && value)
		rc = check_room(fs, set.length);
	if (rc == 0)
		rc = attributes_of(fs, node, &st);
	if (rc == 0) {
		st.st_mode = acl_to_mode(&set, st.st_mode);
		rc = metadata_store(fs, node, &st, &set);
	}
	node->disarmed = rc == 0 && !value && strcmp(name, CAPABILITIES) == 0;
	return fs_check_full(fs, rc);
}

int union_setxattr(struct unionfs *fs, struct node *node, const char *name, const void *value,
		   size_t size, int flags)
{
	return change_xattr(fs, node, name, value ? value : "", size, flags);
}

int union_removexattr(struct unionfs *fs, struct node *node, const char *name)
{
	return change_xattr(fs, node, name, NULL, 0, XATTR_REPLACE);
}

bool union_just_lost_capabilities(struct unionfs *fs, struct node *node)
{
	LOCKED(fs);
	bool lost = node->disarmed;

	node->disarmed = false;
	return lost;
}

int union_xattrs(struct unionfs *fs, struct node *node, struct xattr_set *set)
{
	LOCKED(fs);

	/* This may be the only warning of a write. */
	prefetch_await(fs, node);
	node->disarmed = false;

	int rc = xattrs_of(fs, node, set);
	if (fs->config.one_owner)
		acl_keep_only(set, fs->config.uid, fs->config.gid);
	return rc;
}

ssize_t union_getxattr(struct unionfs *fs, struct node *node, const char *name, void *value,
		       size_t size)
{
	AUTO_XATTRS struct xattr_set set = { 0 };
	struct xattr xattr;
	int rc = check_xattr_name(name);

	if (rc == 0)
		rc = union_xattrs(fs, node, &set);
	if (rc < 0 || !xattr_find(&set, name, &xattr))
		return rc < 0 ? rc : -ENODATA;
	if (size > 0 && size < xattr.size)
		return -ERANGE;
	if (size > 0)
		memcpy(value, xattr.value, xattr.size);
	return (ssize_t)xattr.size;
}

ssize_t union_listxattr(struct unionfs *fs, struct node *node, char *names, size_t size)
{
	AUTO_XATTRS struct xattr_set set = { 0 };
	int rc = union_xattrs(fs, node, &set);
	struct xattr xattr;
	size_t length = 0;

	for (size_t position = 0; rc == 0 && xattr_next(&set, &position, &xattr);) {
		size_t name_size = strlen(xattr.name) + 1;

		if (size > 0 && length + name_size > size)
			return -ERANGE;
		if (size > 0)
			memcpy(names + length, xattr.name, name_size);
		length += name_size;
	}
	return rc < 0 ? rc : (ssize_t)length;
}
