/* A node's attributes as the union shows them. */
#pragma once

#include "unionfuse/core/node.h"

/* May let go. */
int attributes_of(struct unionfs *fs, struct node *node, struct stat *st);

/* From those that the node's upper file has itself, in place. May let go, for a directory. */
void attributes_from_upper(struct unionfs *fs, struct node *node, struct stat *st);

/* From those of its base file. Has a cache forget contents that changed. May let go, likewise. */
void attributes_from_base(struct unionfs *fs, struct node *node, const struct base_file *file,
			  struct stat *st);

/* A hash that changes with the file. 0, which equals nothing, if the next change might not show. */
uint32_t version_of(const struct stat *host);

/* The record that counts the deleted names of a shared base file, or NULL. */
struct record *tally_of(struct unionfs *fs, const struct node *node, const struct base_file *file);

/* Fill in how long a cache may keep what `entry` says of its node. */
void entry_lifetimes(struct entry *entry);
