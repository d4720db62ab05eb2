/* What the path rules allow to change. Each refusal is -EROFS, and gives notice. */
#pragma once

#include "unionfuse/core/lookup.h"

/* The file's data or attributes. */
int guard_node(struct unionfs *fs, struct node *node);

/* Making, removing or replacing a name. */
int guard_name(struct unionfs *fs, struct node *dir, const char *name,
	       const struct sighting *sighting);
