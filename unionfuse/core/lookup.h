/* From a name to what the layers have there, and from that to a node. */
#pragma once

#include "unionfuse/core/node.h"

struct sighting {
	/* The upper layer has an entry of this name, whose own attributes these are. */
	bool in_upper;
	struct stat upper;
	/* Of an upper directory: whether it has an origin mark, and what shows through it. */
	bool moved;
	struct place *place;

	/* The base has a visible file of this name, even if the upper layer covers or deletes it.
	 */
	bool in_base;
	struct base_file base;
	bool whiteout;
	/* It has one that a rule hides. */
	bool hidden;

	/* After resolve(): the node, if the name leads to one, and its attributes. */
	struct held held;
	struct stat attributes;
};

void sighting_release(struct sighting *sighting);
#define AUTO_SIGHTING AUTO(sighting_release)

static inline bool sighting_exists(const struct sighting *sighting)
{
	return sighting->in_upper || (sighting->in_base && !sighting->whiteout);
}

/* An absent name is no error. `flags` are for base_find(). May let go. */
int sight(struct unionfs *fs, struct node *dir, const char *name, unsigned flags,
	  struct sighting *sighting);

/* The node that the name leads to, if one exists already. Brings the nodes up to date with it. */
struct node *sighted_node(struct unionfs *fs, struct node *dir, const char *name,
			  struct sighting *sighting);

/* sight(), and then find or make the node. May let go. */
int resolve(struct unionfs *fs, struct node *dir, const char *name, unsigned flags,
	    struct sighting *sighting);

/* Hand the resolved node, and its reference, to a caller outside. */
void entry_from(struct sighting *sighting, struct entry *entry);
