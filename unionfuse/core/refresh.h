/* Bringing the nodes, and a cache of them, up to date with what the host did to the base. */
#pragma once

#include "unionfuse/core/node.h"

/*
 * The host may have changed `name`. If it `surely` did, the cache forgets it even if it looks the
 * same. May let go.
 */
void refresh_name(struct unionfs *fs, struct node *dir, const char *name, bool surely);

/* The host has changed the directory's attributes, or which `names` it has. */
void refresh_directory(struct unionfs *fs, struct node *dir, bool names);

/* Find out for ourselves what it has changed there. May let go. */
void refresh_all(struct unionfs *fs, struct node *dir);
