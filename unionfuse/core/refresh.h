/* Bringing the nodes, and a cache of them, up to date with what the host did to the base. */
#pragma once

#include "unionfuse/core/node.h"

/*
 * The host may have changed `name`. If it `surely` did, the cache forgets it even if it looks the
 * same. May let go.
 */
void refresh_name(struct unionfs *fs, struct node *dir, const char *name, bool surely);

/* The host has added a name to the directory, or removed one. */
void refresh_listing(struct unionfs *fs, struct node *dir, bool of_subdirectory);

/* The cache has nothing of this directory yet, so only later changes matter. May let go. */
void refresh_from_now(struct unionfs *fs, struct node *dir);

/* Find out for ourselves what it has changed there. May let go. */
void refresh_all(struct unionfs *fs, struct node *dir);
