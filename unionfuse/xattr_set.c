#include "unionfuse/xattr_set.h"

#include <endian.h>
#include <linux/limits.h>
#include <stdint.h>
#include <string.h>
#include <sys/xattr.h>

#include "common/alloc.h"
#include "common/scope.h"

void xattr_set_release(struct xattr_set *set)
{
	free(take_pointer(&set->bytes));
	set->length = 0;
}

bool xattr_next(const struct xattr_set *set, size_t *position, struct xattr *xattr)
{
	size_t left = set->length - *position;
	uint32_t size;

	if (left == 0)
		return false;

	char *start = set->bytes + *position;
	size_t header = strnlen(start, left) + 1 + sizeof(size);
	if (header > left)
		return false;
	memcpy(&size, start + header - sizeof(size), sizeof(size));
	*xattr = (struct xattr){ start, start + header, le32toh(size) };
	*position += header + xattr->size;
	return xattr->size <= left - header;
}

bool xattr_find(const struct xattr_set *set, const char *name, struct xattr *xattr)
{
	for (size_t position = 0; xattr_next(set, &position, xattr);)
		if (strcmp(xattr->name, name) == 0)
			return true;
	return false;
}

bool xattr_delete(struct xattr_set *set, const char *name)
{
	struct xattr xattr;

	if (!xattr_find(set, name, &xattr))
		return false;

	size_t start = (size_t)(xattr.name - set->bytes);
	size_t end = (size_t)(xattr.value - set->bytes) + xattr.size;
	memmove(set->bytes + start, set->bytes + end, set->length - end);
	set->length -= end - start;
	return true;
}

/* Where the first name that sorts after `name` starts, or else the end. */
static size_t place_for(const struct xattr_set *set, const char *name)
{
	struct xattr xattr;

	for (size_t position = 0; xattr_next(set, &position, &xattr);)
		if (strcmp(xattr.name, name) > 0)
			return (size_t)(xattr.name - set->bytes);
	return set->length;
}

void xattr_put(struct xattr_set *set, const char *name, const void *value, size_t size)
{
	uint32_t stored_size = htole32((uint32_t)size);
	size_t name_size = strlen(name) + 1, added = name_size + sizeof(stored_size) + size;

	xattr_delete(set, name);
	set->bytes = xrealloc(set->bytes, set->length + added, 1);

	size_t place = place_for(set, name);
	memmove(set->bytes + place + added, set->bytes + place, set->length - place);

	char *at = mempcpy(set->bytes + place, name, name_size);
	at = mempcpy(at, &stored_size, sizeof(stored_size));
	if (size > 0)
		memcpy(at, value, size);
	set->length += added;
}

void xattr_set_filter(struct xattr_set *set, bool (*keep)(const char *name))
{
	AUTO_XATTRS struct xattr_set all = *set;
	struct xattr xattr;

	*set = (struct xattr_set){ 0 };
	for (size_t position = 0; xattr_next(&all, &position, &xattr);)
		if (keep(xattr.name))
			xattr_put(set, xattr.name, xattr.value, xattr.size);
}

bool xattr_set_equal(const struct xattr_set *a, const struct xattr_set *b)
{
	struct xattr ours, theirs;

	for (size_t position = 0; xattr_next(a, &position, &ours);)
		if (!xattr_find(b, ours.name, &theirs) || ours.size != theirs.size ||
		    memcmp(ours.value, theirs.value, ours.size) != 0)
			return false;
	return a->length == b->length;
}

int xattr_set_read(const char *path, struct xattr_set *set)
{
	ssize_t length = SYS(llistxattr(path, NULL, 0));
	if (length <= 0)
		return length == -EOPNOTSUPP ? 0 : (int)length;

	AUTO_FREE char *names = xrealloc(NULL, XATTR_LIST_MAX + XATTR_SIZE_MAX, 1);
	char *value = names + XATTR_LIST_MAX;
	int rc = 0;

	length = SYS(llistxattr(path, names, XATTR_LIST_MAX));
	for (char *name = names; name - names < length; name += strlen(name) + 1) {
		ssize_t size = SYS(lgetxattr(path, name, value, XATTR_SIZE_MAX));

		if (size >= 0)
			xattr_put(set, name, value, (size_t)size);
		else if (size == -EACCES)
			rc = -EACCES;
		else if (size != -ENODATA && size != -EOPNOTSUPP)
			return (int)size;
	}
	return length < 0 ? (int)length : rc;
}
