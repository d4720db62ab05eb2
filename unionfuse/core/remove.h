/* Taking a name away from a file, for unlink and rmdir and for a rename that replaces it. */
#pragma once

#include "unionfuse/core/lookup.h"

/* Whether what the name leads to may be removed as a directory, or as a file. May let go. */
int check_removable(struct unionfs *fs, struct node *dir, const char *name,
		    const struct sighting *sighting, bool as_directory);

/* Whether the node would be out of reach without this name, while a caller may still use it. */
bool needs_keeping(const struct node *node, const struct node *dir, const char *name,
		   const struct sighting *sighting);

/* The record that counts the deleted names of this shared base file, made if need be. */
int tally_for(struct unionfs *fs, const struct sighting *sighting, struct record **tally);

/* Delete the name of a file that is in the base, with the whiteout that counts it if it is shared.
 */
int delete_base_name(struct unionfs *fs, struct node *dir, const char *name,
		     const struct sighting *sighting);

/* Bring the nodes up to date once the name is gone. */
void name_removed(struct unionfs *fs, struct node *node, struct node *dir, const char *name);
