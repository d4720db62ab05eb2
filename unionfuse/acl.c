#include "unionfuse/acl.h"

#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/scope.h"

enum {
	HEADER_SIZE = sizeof(struct posix_acl_xattr_header),
	/* Owner, group and others: what a mode can say. */
	CLASSES = 3,
};

/* Packed, since a value may start at any byte of a set. */
struct __attribute__((packed)) acl_entry {
	uint16_t tag, permissions;
	uint32_t id;
};

struct acl {
	struct acl_entry *entries;
	size_t count;
};

static bool find_acl(const struct xattr_set *set, const char *name, struct xattr *xattr,
		     struct acl *acl)
{
	if (!xattr_find(set, name, xattr) || xattr->size < HEADER_SIZE)
		return false;
	acl->entries = (struct acl_entry *)(xattr->value + HEADER_SIZE);
	acl->count = (xattr->size - HEADER_SIZE) / sizeof(struct acl_entry);
	return true;
}

/* Where in the mode an entry's permissions stand, or -1. A mask stands in for the group. */
static int shift_of(const struct acl *acl, size_t index)
{
	switch (le16toh(acl->entries[index].tag)) {
	case ACL_USER_OBJ:
		return 6;
	case ACL_GROUP_OBJ:
		return acl->count > CLASSES ? -1 : 3;
	case ACL_MASK:
		return 3;
	case ACL_OTHER:
		return 0;
	default:
		return -1;
	}
}

static mode_t permissions_of(const struct acl *acl)
{
	mode_t mode = 0;

	for (size_t i = 0; i < acl->count; i++)
		if (shift_of(acl, i) >= 0)
			mode |= (mode_t)(le16toh(acl->entries[i].permissions) & 7)
				<< shift_of(acl, i);
	return mode;
}

mode_t acl_to_mode(struct xattr_set *set, mode_t mode)
{
	struct xattr xattr;
	struct acl acl;

	if (!find_acl(set, ACCESS_ACL, &xattr, &acl))
		return mode;
	mode = (mode & ~(mode_t)ACCESSPERMS) | permissions_of(&acl);
	if (acl.count <= CLASSES)
		xattr_delete(set, ACCESS_ACL);
	return mode;
}

bool acl_from_mode(struct xattr_set *set, mode_t mode)
{
	struct xattr xattr;
	struct acl acl;

	if (!find_acl(set, ACCESS_ACL, &xattr, &acl))
		return false;
	for (size_t i = 0; i < acl.count; i++)
		if (shift_of(&acl, i) >= 0)
			acl.entries[i].permissions = htole16(mode >> shift_of(&acl, i) & 7);
	return true;
}

mode_t acl_inherit(const struct xattr_set *parent, mode_t mode, mode_t umask,
		   struct xattr_set *child)
{
	struct xattr xattr;
	struct acl acl;

	if (S_ISLNK(mode))
		return mode;
	if (!find_acl(parent, DEFAULT_ACL, &xattr, &acl))
		return mode & ~(umask & ACCESSPERMS);

	mode &= ~(mode_t)ACCESSPERMS | permissions_of(&acl);
	if (S_ISDIR(mode))
		xattr_put(child, DEFAULT_ACL, xattr.value, xattr.size);
	xattr_put(child, ACCESS_ACL, xattr.value, xattr.size);
	acl_from_mode(child, mode);
	return acl_to_mode(child, mode);
}

static void keep_only(struct xattr_set *set, const char *name, uid_t uid, gid_t gid)
{
	struct xattr xattr;
	struct acl acl;

	if (!find_acl(set, name, &xattr, &acl))
		return;

	AUTO_FREE char *value = xalloc(xattr.size);
	char *end = mempcpy(value, xattr.value, HEADER_SIZE);
	for (const struct acl_entry *at = acl.entries; at < acl.entries + acl.count; at++) {
		unsigned tag = le16toh(at->tag), id = le32toh(at->id);

		if ((tag != ACL_USER || id == uid) && (tag != ACL_GROUP || id == gid))
			end = mempcpy(end, at, sizeof(*at));
	}
	xattr_put(set, name, value, (size_t)(end - value));
}

void acl_keep_only(struct xattr_set *set, uid_t uid, gid_t gid)
{
	keep_only(set, ACCESS_ACL, uid, gid);
	keep_only(set, DEFAULT_ACL, uid, gid);
}
