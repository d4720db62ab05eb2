/* From a node to its file: in the upper layer, or in the base. */
#pragma once

#include "unionfuse/core/node.h"

/* A directory of the upper layer, as O_PATH. */
int upper_directory(struct unionfs *fs, struct node *dir, struct handle **pinned);

/* The arguments with which an *at() call reaches something in the upper layer. */
struct spot {
	int fd;
	struct spelling path;
	struct handle *pinned;
};

int spot_of_node(struct unionfs *fs, struct node *node, struct spot *spot);
/* Where `name` is or would be, in a directory that is in the upper layer. */
int spot_of_name(struct unionfs *fs, struct node *dir, const char *name, struct spot *spot);
void spot_release(struct spot *spot);
#define AUTO_SPOT AUTO(spot_release)

/* The same as a path from the layer's root, with a slash in front. The caller frees it. */
char *upper_path(const struct node *dir, const char *name);

int spot_stat(const struct spot *spot, struct stat *st);
int spot_open(const struct spot *spot, int flags);

/* All that it takes to reach a node's base file, copied so that the lock can be let go. */
struct origin {
	/* For a directory its own place, and an empty name. */
	struct place *dir;
	char name[NAME_MAX + 1];
	unsigned layer;
	mode_t type;
	uint64_t ino;
	uint32_t born;
	/*
	 * Only that very file will do. Otherwise one that the host has just put in its place is as
	 * good: the caller came by name, and the watcher has yet to hear of it.
	 */
	bool strict;
	/* The file's data, if that was open. It outlives the name. */
	struct handle *pinned;
};

void origin_of(struct node *node, struct origin *origin);
void origin_release(struct origin *origin);
#define AUTO_ORIGIN AUTO(origin_release)

/* These are called without the lock. -ESTALE says that the host has taken the file away. */
int origin_stat(const struct origin *origin, struct base_file *file);
int origin_open(const struct origin *origin, struct base_file *file);
int origin_readlink(const struct origin *origin, char **target);
