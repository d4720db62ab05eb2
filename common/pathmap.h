/*
 * A hash table keyed on text, which the functions that climb take for an absolute, normalised path.
 * It starts out zeroed, and copies its keys.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

struct pathmap {
	struct pathmap_entry *entries;
	size_t longest;
};

/* `value` is borrowed and not NULL. An earlier value stands. Returns whether the path is new. */
bool pathmap_put(struct pathmap *map, const char *path, void *value);

/* The same, for a map that is only a set. */
bool pathmap_add(struct pathmap *map, const char *path);

/* Add `path` and each of its ancestors. */
void pathmap_add_lineage(struct pathmap *map, const char *path);

/* The value for `path`, or NULL. Accepts a NULL path. */
void *pathmap_get(const struct pathmap *map, const char *path);

/* The value for the nearest of `path` and its ancestors that has one. Accepts a NULL path. */
void *pathmap_above(const struct pathmap *map, const char *path);

/* Also for AUTO(pathmap_clear). */
void pathmap_clear(struct pathmap *map);

struct inode_key {
	char text[40];
};

/* Lets a file's identity serve as the key. Use as inode_key(device, ino).text. */
struct inode_key inode_key(dev_t device, ino_t ino);
