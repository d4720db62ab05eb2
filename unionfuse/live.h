/* What a caller needs that caches what the union tells it, as the kernel does. */
#pragma once

#include "unionfuse/union.h"

struct entry {
	/* NULL if there is no such name. */
	struct node *node;
	struct stat attributes;
	/* The hooks will say when it stops being true. Otherwise ask again within a second. */
	bool name_lasts, attributes_last;
};

/* As union_lookup(), but an absent name is no error. */
int union_entry(struct unionfs *fs, struct node *dir, const char *name, struct entry *entry);

/* As union_getattr(). Takes no reference. */
int union_revalidate(struct unionfs *fs, struct node *node, struct entry *entry);

/* A file's data, for a cache that lacks it. The caller unpins it (handle.h). */
struct handle;
int union_pin_contents(struct unionfs *fs, struct node *node, struct handle **pinned);

/* Whether that has been called for this node since this last was. */
bool union_was_read(struct unionfs *fs, struct node *node);

/*
 * Listing without a handle. A cookie is a position that stays valid while names come and go, and
 * 0 is the start. An entry may lack its node, and then has only `st_ino` and the type.
 */
struct reader {
	/* Whether `name` will fit. If not, the listing stops before it. */
	bool (*fits)(void *context, const char *name);
	void (*add)(void *context, const char *name, const struct entry *entry, off_t cookie);
	void *context;
};

int union_readdir(struct unionfs *fs, struct node *dir, off_t cookie, const struct reader *reader);

/*
 * Called with no lock held, from the watcher's thread and from union_reset(). `forget_contents`
 * may also come from any call that looks at a name or at attributes. The nodes serve as keys only,
 * and may be gone.
 */
struct cache_hooks {
	/* Attributes, and data or listing. Returns -ENOENT if the cache has no such node. */
	int (*forget_contents)(void *context, const struct node *node);
	/* A name or its absence. */
	void (*forget_name)(void *context, const struct node *dir, const char *name);
	/* Hand over all of a file's data, read from `bytes` a page at a time. From its own thread.
	 */
	int (*store)(void *context, const struct node *node, void *bytes, size_t size);
	void *context;
};

/* Follow changes to the base, on a thread, until union_unwatch(). */
int union_watch(struct unionfs *fs, const struct cache_hooks *hooks);
void union_unwatch(struct unionfs *fs);
