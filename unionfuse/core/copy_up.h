/* Bringing a base file into the upper layer, whole or not at all. It stays the same node. */
#pragma once

#include "unionfuse/core/lookup.h"

#define ALL_DATA INT64_MAX

/* With the directories above it. Data past `keep` bytes is left behind. May let go. */
int copy_up(struct unionfs *fs, struct node *node, off_t keep);

/* guard_node() and copy_up(), for a change to the file itself. May let go. */
int prepare_change(struct unionfs *fs, struct node *node, off_t keep);

/*
 * A copy shows under all of its file's base names, but the upper layer holds only those that have
 * been claimed. Claim this one, if it is not. `node` and `dir` are in the upper layer.
 */
int claim_name(struct unionfs *fs, struct node *node, struct node *dir, const char *name,
	       const struct base_file *file);
