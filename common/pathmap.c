#include "common/pathmap.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <uthash.h>

#include "common/alloc.h"

struct pathmap_entry {
	UT_hash_handle hh;
	void *value;
	char path[];
};

static void *find(const struct pathmap *map, const char *path, size_t length)
{
	struct pathmap_entry *entry = NULL;

	if (length <= map->longest)
		HASH_FIND(hh, map->entries, path, (unsigned)length, entry);
	return entry ? entry->value : NULL;
}

static bool insert(struct pathmap *map, const char *path, size_t length, void *value)
{
	if (find(map, path, length))
		return false;

	struct pathmap_entry *entry = xalloc(sizeof(*entry) + length);
	entry->value = value;
	memcpy(entry->path, path, length);
	HASH_ADD_KEYPTR(hh, map->entries, entry->path, (unsigned)length, entry);
	if (length > map->longest)
		map->longest = length;
	return true;
}

/* The length of the parent of the path's first `length` bytes. 0 above the root. */
static size_t shorten(const char *path, size_t length)
{
	const char *slash = length > 1 ? memrchr(path, '/', length) : NULL;

	return !slash ? 0 : slash == path ? 1 : (size_t)(slash - path);
}

bool pathmap_put(struct pathmap *map, const char *path, void *value)
{
	return insert(map, path, strlen(path), value);
}

bool pathmap_add(struct pathmap *map, const char *path)
{
	return pathmap_put(map, path, map);
}

void pathmap_add_lineage(struct pathmap *map, const char *path)
{
	size_t length = strlen(path);

	while (length > 0 && insert(map, path, length, map))
		length = shorten(path, length);
}

void *pathmap_get(const struct pathmap *map, const char *path)
{
	return path && map->entries ? find(map, path, strlen(path)) : NULL;
}

void *pathmap_above(const struct pathmap *map, const char *path)
{
	size_t length = path && map->entries ? strlen(path) : 0;
	void *value = NULL;

	for (; length > 0 && !value; length = shorten(path, length))
		value = find(map, path, length);
	return value;
}

void pathmap_clear(struct pathmap *map)
{
	struct pathmap_entry *entry = map->entries;

	HASH_CLEAR(hh, map->entries);
	while (entry) {
		struct pathmap_entry *next = entry->hh.next;

		free(entry);
		entry = next;
	}
	map->longest = 0;
}

struct inode_key inode_key(dev_t device, ino_t ino)
{
	struct inode_key key;

	snprintf(key.text, sizeof(key.text), "%jx:%jx", (uintmax_t)device, (uintmax_t)ino);
	return key;
}
