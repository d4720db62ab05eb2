/*
 * The merged names of one directory, in the order of their hashes. A name's hash is its cookie,
 * so a position means the same in every listing of that directory, whatever has come or gone.
 */
#pragma once

#include "unionfuse/base/base.h"

enum {
	/* Those below are for "." and "..". */
	FIRST_COOKIE = 3
};

struct listed {
	off_t cookie;
	/* From the directory entry, for when the file cannot be looked at. */
	uint64_t ino;
	size_t name_offset;
	uint16_t rank;
	uint8_t type;
	/* A whiteout, or a name that has been found to be deleted since. */
	bool absent;
};

struct listing {
	unsigned references;
	/* The directory has gained a name since. */
	bool incomplete;
	struct listed *items;
	size_t count;
	char *names;
	size_t names_length, names_capacity;
};

struct listing *listing_new(void);
/* A listing has no lock of its own. */
struct listing *listing_hold(struct listing *listing);
void listing_drop(struct listing **listing);
#define AUTO_LISTING AUTO(listing_drop)

/* Add a directory of the upper layer, and one of the base, in either order; then merge. */
int listing_add_upper(struct listing *listing, int dir_fd);
int listing_add_base(struct listing *listing, struct base *base, struct place *dir);
/* Leaves one item for each name, which is `absent` if a whiteout has the last word. */
void listing_merge(struct listing *listing);

/* The index of the first item past `cookie`. */
size_t listing_seek(const struct listing *listing, off_t cookie);

static inline const char *listed_name(const struct listing *listing, const struct listed *item)
{
	return listing->names + item->name_offset;
}
