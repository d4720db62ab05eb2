/*
 * The base directories whose changes a cache must hear of: those that a caller has looked into.
 * Each has an inotify watch in each of its layers, or else is polled: before the watcher has
 * opened inotify, past the user's limit on watches, and on filesystems that others can change.
 */
#pragma once

#include "unionfuse/core/node.h"

/* A bind mount, or a directory that was replaced, gives one watch several nodes. */
struct watched {
	int wd;
	struct directory **dirs;
	size_t count;
	UT_hash_handle hh;
};

/* Call before reading anything from the directory's place. May let go. */
void watchlist_follow(struct unionfs *fs, struct directory *dir);

/* Try to trade polling for watches. May let go. */
void watchlist_promote(struct unionfs *fs, struct directory *dir);

/* Have the watcher look the directory over, and watch it anew. */
void watchlist_poll(struct unionfs *fs, struct directory *dir);

void watchlist_remove(struct unionfs *fs, struct directory *dir);

struct watched *watchlist_find(struct unionfs *fs, int wd);
