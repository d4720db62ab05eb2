/* A file's extended attributes, held in memory in the form in which an upper layer stores them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define CAPABILITIES "security.capability"

/* For each: the name, a NUL, the value's length in four bytes with the lowest first, the value. */
struct xattr_set {
	char *bytes;
	size_t length;
};

struct xattr {
	const char *name;
	char *value;
	size_t size;
};

void xattr_set_release(struct xattr_set *set);
#define AUTO_XATTRS AUTO(xattr_set_release)

/* Start with `*position` at 0. */
bool xattr_next(const struct xattr_set *set, size_t *position, struct xattr *xattr);
bool xattr_find(const struct xattr_set *set, const char *name, struct xattr *xattr);

/* In the order of the names, so that an export is reproducible. `value` may not point into the set.
 */
void xattr_put(struct xattr_set *set, const char *name, const void *value, size_t size);
bool xattr_delete(struct xattr_set *set, const char *name);

void xattr_set_filter(struct xattr_set *set, bool (*keep)(const char *name));

/* In any order. */
bool xattr_set_equal(const struct xattr_set *a, const struct xattr_set *b);

/* Of the file at `path`, which is not followed. After -EACCES the set holds the readable ones. */
int xattr_set_read(const char *path, struct xattr_set *set);
