/*
 * Nodes: one for each file that a caller holds. There is no table of names. A lookup asks the
 * layers each time and then finds the node by what the file is, so nothing here can go stale.
 */
#pragma once

#include "unionfuse/core/fs.h"

struct key {
	uint64_t kind, value;
};

/* What a directory has beyond other nodes. */
struct directory {
	struct node *node;
	/* The base directory that shows through it, or NULL. */
	struct place *place;
	/* Those nodes whose `parent` it is. */
	struct node *children;
	/* While it is being read (listing.h). */
	struct listing *listing;
	/* How many subdirectories the merged directory has, or -1 if they need counting. */
	int32_t subdirectories;
	/* Moves whenever a name is added or removed. */
	uint32_t generation;
	/* `place` comes from its origin mark, and not from its position. */
	bool moved;

	/* See watchlist.h. */
	bool followed, polled;
	uint32_t polled_version;
	int *wds;
	size_t wd_count;
	struct directory *prev, *next;
};

/* Another name under which a file with several links has been handed out. */
struct other_name {
	const struct node *dir;
	struct other_name *next;
	char name[];
};

struct node {
	struct key key;
	UT_hash_handle hh;
	uint64_t ino, references;

	/* One of its names, unless `detached`. A node in the base is always found there by it. */
	struct node *parent, *prev, *next;
	char *name;
	struct other_name *others;

	struct directory *dir;
	/* In the upper layer: its record, if it has one. The index owns those of files. */
	struct record *record;
	/* A regular file's data, wherever that is, or a directory in the upper layer. */
	struct handle *handle;
	/* It has a name in the stage, which keeps it reachable until it is forgotten. Else 0. */
	uint32_t stage;

	/* In the base: which file, in which layer, and a hash of the state last handed out. */
	uint32_t born, version;
	uint8_t layer;
	/* A DT_ value. */
	uint8_t type;

	bool in_upper : 1;
	/* In the base, with several links. */
	bool shared : 1;
	bool detached : 1;
	/* A reset took its file away. */
	bool gone : 1;
	bool copying : 1;
	/* Its copy-up has made names that no fsync has covered yet. */
	bool unsynced : 1;
	/* It was copied up before the cache had heard of the host's last change. */
	bool outdated : 1;
	/* See prefetch.h. A `probe` is left for the kernel to ask for. */
	bool fetchable : 1, queued : 1, probe : 1, spared : 1;
	/* See union_was_read(). */
	bool read : 1;
	/* See union_just_lost_capabilities(). */
	bool disarmed : 1;
	bool hashed : 1;
	bool read_only : 1;
	bool frozen : 1;
};

struct key key_in_upper(uint64_t upper_ino);
struct key key_shared(uint64_t ino);
struct key key_at(const struct node *dir, const char *name);

struct node *node_find(struct unionfs *fs, struct key key);

/* With one reference. `name` is NULL for a file that has none. */
struct node *node_new(struct unionfs *fs, struct key key, struct node *parent, const char *name,
		      mode_t mode);
void node_rekey(struct unionfs *fs, struct node *node, struct key key);
void node_unhash(struct unionfs *fs, struct node *node);

bool node_is_at(const struct node *node, const struct node *dir, const char *name);
void node_move(struct unionfs *fs, struct node *node, struct node *parent, const char *name);
/* Remember a name beside the one that it is at. */
void node_add_name(struct node *node, const struct node *dir, const char *name);
/* The name that it is at leads to it no more. */
void node_detach(struct unionfs *fs, struct node *node);

void nodes_free(struct unionfs *fs);

/* A reference that a scope gives back. */
struct held {
	struct unionfs *fs;
	struct node *node;
};

struct held node_hold(struct unionfs *fs, struct node *node);
void held_drop(struct held *held);
#define AUTO_HELD AUTO(held_drop)

/* The root is in every layer at once. Its attributes are the base's until someone sets them. */
static inline bool owns_attributes(const struct node *node)
{
	return node->in_upper && (node->parent || node->record);
}
