/*
 * A place is one directory of the base: the same path in each lower layer that contributes to it.
 * Places form a tree of their own, which renames in the union leave alone. They are counted,
 * and all but their cached descriptors is constant, so any thread may use one without a lock.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

#include "unionfuse/base/matcher.h"
#include "unionfuse/handle.h"

struct place_layer {
	struct handle *handle;
	dev_t dev;
	/* The volume's tag in inode numbers. */
	uint32_t tag;
	/* Which lower layer, from 0 at the top. */
	uint16_t index;
	/* Another machine or program may change it unannounced. Known once it has been opened. */
	atomic_bool remote;
	/* Of the root: borrowed. */
	int root_fd;
};

struct place {
	struct place *parent;
	char *name;
	struct match match;
	/* Of the topmost layer's directory: its number in the union, and its birth time, hashed. */
	uint64_t ino;
	uint32_t born;
	atomic_uint references;
	size_t layer_count;
	struct place_layer layers[];
};

/* With no layers yet, and room for `capacity`. Takes over `match`. */
struct place *place_new(struct place *parent, const char *name, struct match *match,
			size_t capacity);
struct place *place_hold(struct place *place);
void place_drop(struct place **place);
#define AUTO_PLACE AUTO(place_drop)

/*
 * One layer's directory, as O_PATH, reached a component at a time and through no link. -ENOENT
 * also for a pseudo filesystem: the /proc/self that we would serve is our own memory.
 */
int place_open(struct place *place, unsigned layer_index, struct handle **pinned);

/* NULL if that layer has no part in this place. */
struct place_layer *place_layer(struct place *place, unsigned layer_index);

/* The base path of `name` in `place`, or of `place` itself if `name` is NULL. Freed by the caller.
 */
char *place_path(const struct place *place, const char *name);

/* 0 if we serve the contents of the filesystem that `fd` is on. */
int check_filesystem(int fd, bool *remote);
