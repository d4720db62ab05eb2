#include "unionfuse/core/guard.h"

static int decide(struct unionfs *fs, bool refused, bool from_base, const struct place *dir,
		  const char *name)
{
	if (!fs->upper.writable)
		return -EROFS;
	if (dir && (refused || from_base))
		fs_notice(fs, refused ? NOTICE_READ_ONLY : NOTICE_CHANGED, dir, name);
	return refused ? -EROFS : 0;
}

int guard_node(struct unionfs *fs, struct node *node)
{
	bool refused = node->read_only || node->frozen;

	if (node->gone)
		return -ESTALE;
	if (node->dir)
		return decide(fs, refused, true, node->dir->place, NULL);
	return decide(fs, refused, !node->in_upper, node->parent->dir->place, node->name);
}

int guard_name(struct unionfs *fs, struct node *dir, const char *name,
	       const struct sighting *sighting)
{
	const struct verdict *verdict = &sighting->base.verdict;
	bool from_base = sighting->in_base && !sighting->whiteout;

	return decide(fs, dir->read_only || verdict->read_only || (from_base && verdict->frozen),
		      from_base, dir->dir->place, name);
}
