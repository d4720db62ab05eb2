/*
 * POSIX ACLs, in the kernel's xattr form. The kernel checks access by them, and leaves it to the
 * filesystem to keep them in step with the mode and to hand them down.
 */
#pragma once

#include "unionfuse/xattr_set.h"

#define ACCESS_ACL "system.posix_acl_access"
#define DEFAULT_ACL "system.posix_acl_default"

/* The mode that goes with the set's access ACL. An ACL that says no more than that is removed. */
mode_t acl_to_mode(struct xattr_set *set, mode_t mode);

/* Bring the access ACL in line with a new mode. Returns whether there is one. */
bool acl_from_mode(struct xattr_set *set, mode_t mode);

/* Give a new file what its directory hands down. Returns its mode. */
mode_t acl_inherit(const struct xattr_set *parent, mode_t mode, mode_t umask,
		   struct xattr_set *child);

/* Remove the entries that name other ids, which the kernel rejects where they are not mapped. */
void acl_keep_only(struct xattr_set *set, uid_t uid, gid_t gid);
