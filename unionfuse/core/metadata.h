/* Loading and storing what a record holds of a node: owner, mode and extended attributes. */
#pragma once

#include "unionfuse/core/locate.h"
#include "unionfuse/xattr_set.h"

/* May let go, unless the node owns its attributes. */
int xattrs_of(struct unionfs *fs, struct node *node, struct xattr_set *set);

/* Called without the lock. */
int xattrs_of_origin(const struct unionfs *fs, const struct origin *origin, struct xattr_set *set);

/* Facts that give a file the type, mode and owner in `st`. */
struct facts facts_of(const struct unionfs *fs, const struct stat *st);

/* Whether a file of the upper layer can carry all of `facts` itself. */
bool facts_are_plain(const struct unionfs *fs, const struct facts *facts);

/* Give the file at `spot` a new record, with these extended attributes. */
int metadata_attach(struct unionfs *fs, const struct spot *spot, const struct facts *facts,
		    const struct xattr_set *xattrs, struct record **result);

/*
 * Set the mode and owner of a node in the upper layer to those in `st`, and its extended
 * attributes too unless `xattrs` is NULL, in one step.
 */
int metadata_store(struct unionfs *fs, struct node *node, const struct stat *st,
		   const struct xattr_set *xattrs);
