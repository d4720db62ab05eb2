#include "launcher/review/touched.h"

#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/review/host.h"

enum {
	MAX_DEPTH = 4096
};

struct gathering {
	struct sides *sides;
	struct touched_tree *tree;
	bool no_renames;
};

/* Where the walk is. */
struct position {
	const char *path;
	size_t depth;
	/* The nearest base directory, at or above, that is still one in the jail. */
	const char *anchor;
	/* The base directory whose entries show here. */
	const char *shows;
};

int check_depth(size_t depth, const char *path)
{
	if (depth <= MAX_DEPTH)
		return 0;
	return refuse(-ELOOP, "the jail changed a tree more than %d directories deep: %.200s...",
		      MAX_DEPTH, path);
}

static int add_name(void *context, const char *name)
{
	struct strings *names = context;

	APPEND(names->items, names->count, xstrdup(name));
	return 0;
}

/* For anything that begins with a name. */
static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

int names_gather(struct strings *names, name_lister *list, struct unionfs *fs, struct node *dir)
{
	int rc = list(fs, dir, add_name, names);

	if (names->count > 1)
		qsort(names->items, names->count, sizeof(*names->items), by_name);
	return rc;
}

bool touched_has_child(const struct touched *dir, const char *name)
{
	return dir->count && bsearch(&name, dir->children, dir->count, sizeof(*dir), by_name);
}

static bool share_volume(const struct sides *sides, const char *a, const char *b)
{
	AUTO(host_release) struct host host = host_at(sides->lower_fds[0]);
	struct volume first, second;

	return sides->lower_count > 1 || host_volume(&host, a, &first) < 0 ||
	       host_volume(&host, b, &second) < 0 || volume_equal(first, second);
}

static bool counts_as_copy(const struct gathering *gathering, const struct position *parent,
			   const char *name, const char *origin)
{
	AUTO_FREE char *own_place = parent->shows ? path_join(parent->shows, name) : NULL;

	if (own_place && strcmp(origin, own_place) == 0)
		return parent->shows != parent->anchor;
	return gathering->no_renames || !share_volume(gathering->sides, origin, parent->anchor);
}

/* Add the untouched names of a directory that counts as copied, but none that a rule hid. */
static int add_shown(struct sides *sides, struct touched *dir, const char *shows)
{
	AUTO(strings_release) struct strings all = { 0 };
	const struct touched before = *dir;
	int rc = names_gather(&all, union_each_name, sides->jail, dir->node);

	for (size_t i = 0; i < all.count; i++) {
		AUTO_FREE char *base_path = path_join(shows, all.items[i]);
		const struct touched known = { .children = dir->children, .count = before.count };

		if (!touched_has_child(&known, all.items[i]) && sides_shown(sides, base_path))
			APPEND(dir->children, dir->count,
			       (struct touched){ .name = take_pointer(&all.items[i]) });
	}
	if (dir->count > 1)
		qsort(dir->children, dir->count, sizeof(*dir), by_name);
	return rc;
}

static int gather_children(struct gathering *gathering, struct touched *dir,
			   const struct position *at);

static int gather_child(struct gathering *gathering, struct node *dir, struct touched *child,
			const struct position *parent)
{
	struct unionfs *jail = gathering->sides->jail;
	AUTO_FREE char *path = path_join(parent->path, child->name);
	int rc = union_lookup(jail, dir, child->name, &child->node, &child->now);

	if (rc < 0) {
		*child = (struct touched){ .name = child->name };
		return rc == -ENOENT ? 0 : fail(rc, "cannot read %s in the jail", path);
	}
	if (!S_ISDIR(child->now.st_mode))
		return 0;

	AUTO_FREE char *origin = union_base_path(jail, child->node);
	struct position at = { path, parent->depth + 1, parent->anchor, origin };
	if (origin && counts_as_copy(gathering, parent, child->name, origin)) {
		pathmap_add(&gathering->tree->copied, origin);
	} else if (origin) {
		at.anchor = child->origin = take_pointer(&origin);
		pathmap_put(&gathering->tree->origins, child->origin, child);
	}
	return check_depth(at.depth, path) ?: gather_children(gathering, child, &at);
}

static int gather_children(struct gathering *gathering, struct touched *dir,
			   const struct position *at)
{
	AUTO(strings_release) struct strings names = { 0 };
	int rc = names_gather(&names, union_each_touched, gathering->sides->jail, dir->node);

	for (size_t i = 0; i < names.count; i++)
		APPEND(dir->children, dir->count,
		       (struct touched){ .name = take_pointer(&names.items[i]) });
	if (rc == 0 && at->shows && !dir->origin)
		rc = add_shown(gathering->sides, dir, at->shows);
	if (rc < 0)
		return fail(rc, "cannot list %s in the jail", at->path);
	for (size_t i = 0; rc == 0 && i < dir->count; i++)
		rc = gather_child(gathering, dir->node, &dir->children[i], at);
	return rc;
}

int touched_gather(struct sides *sides, bool no_renames, struct touched_tree *tree)
{
	struct gathering gathering = { sides, tree, no_renames };
	struct touched *root = &tree->root;

	root->node = union_root(sides->jail);
	root->origin = xstrdup("/");

	int rc = union_getattr(sides->jail, root->node, &root->now);
	if (rc < 0)
		return fail(rc, "cannot read the jail's root");
	return gather_children(&gathering, root,
			       &(struct position){ "/", 0, root->origin, root->origin });
}

static void release(struct touched *entry)
{
	for (size_t i = 0; i < entry->count; i++)
		release(&entry->children[i]);
	free(entry->children);
	free(entry->name);
	free(entry->origin);
}

void touched_release(struct touched_tree *tree)
{
	release(&tree->root);
	pathmap_clear(&tree->origins);
	pathmap_clear(&tree->copied);
}
