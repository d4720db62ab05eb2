/*
 * Looking up whole paths. They mostly come in tree order, so the directories on the way to the last
 * one are kept, and only the rest is asked of the layers.
 */
#include "common/alloc.h"
#include "unionfuse/core/node.h"

/* Follow the last path as far as it leads. The result carries a reference; `*rest` moves on. */
static struct node *retrace(struct unionfs *fs, char **rest)
{
	LOCKED(fs);
	AUTO_FREE struct node **trail = NULL;
	struct node *at = fs->root;
	size_t count = 0;

	for (struct node *dir = fs->trail_end; dir && dir->parent; dir = dir->parent)
		APPEND(trail, count, dir);
	while (count-- > 0 && !trail[count]->detached) {
		const char *name = trail[count]->name;
		char *next = *rest + strspn(*rest, "/");
		size_t length = strlen(name);

		if (strncmp(next, name, length) != 0 || next[length] != '/' ||
		    !next[length + strspn(next + length, "/")])
			break;
		at = trail[count];
		*rest = next + length;
	}
	return node_hold(fs, at).node;
}

static void end_trail_at(struct unionfs *fs, struct node *dir)
{
	LOCKED(fs);
	AUTO_HELD struct held former = { fs, fs->trail_end };

	fs->trail_end = node_hold(fs, dir).node;
}

int union_resolve(struct unionfs *fs, const char *path, struct node **result,
		  struct stat *attributes)
{
	AUTO_FREE char *copy = xstrdup(path);
	char *rest = copy, *name;
	struct node *at = retrace(fs, &rest);
	int rc = 0;

	while (rc == 0 && (name = strsep(&rest, "/"))) {
		struct node *dir = at;

		if (!name[0])
			continue;
		if (dir->dir)
			end_trail_at(fs, dir);
		rc = union_lookup(fs, dir, name, &at, attributes);
		union_forget(fs, dir, 1);
	}
	if (rc == 0 && at == fs->root && attributes)
		rc = union_getattr(fs, at, attributes);
	if (rc == 0)
		*result = at;
	return rc;
}
