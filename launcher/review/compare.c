#include "launcher/review/compare.h"

#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/review/file.h"

struct walk {
	struct sides *sides;
	const struct touched_tree *tree;
	struct comparison *result;
};

/* A place in the base, and what the jail found there. */
struct original {
	/* NULL below a directory that has no place in the base. */
	char *path;
	/* NULL when the jail found nothing: `was` and `seen` are then zero. */
	struct node *node;
	struct stat was;
	struct stamp seen;
	/* The base has something there all the same, which was hidden or came later. */
	bool unseen;
	/* The upper layer deletes this very name. */
	bool whited_out;
};

static void original_release(struct original *original)
{
	free(original->path);
}

void change_append(struct change_array *array, const struct change *change, const char *path,
		   const char *base_path, const char *place)
{
	APPEND(array->items, array->count, *change);

	struct change *added = &array->items[array->count - 1];
	added->path = xstrdup(path);
	added->base_path = base_path ? xstrdup(base_path) : NULL;
	added->place = place ? xstrdup(place) : NULL;
	added->twin = NULL;
}

void change_release(struct change *change)
{
	free(change->path);
	free(change->base_path);
	free(change->place);
	free(change->twin);
}

void change_array_release(struct change_array *array)
{
	while (array->count > 0)
		change_release(&array->items[--array->count]);
	free(array->items);
}

/* With no `now`, a deletion. */
static struct change *record(struct change_array *array, enum change_kind kind, const char *path,
			     const struct original *old, const struct stat *now, const char *place)
{
	change_append(array, &(struct change){ .kind = kind }, path, old->node ? old->path : NULL,
		      place);

	struct change *change = &array->items[array->count - 1];
	change->was = old->was;
	change->seen = old->seen;
	if (now)
		change->now = *now;
	return change;
}

/* The jail's copy of an untouched file is the host's file as it is now. */
static bool find_stamp(const struct walk *walk, struct original *old)
{
	const struct stamp *stamp = sides_stamp(walk->sides, old->path);
	struct stat host;

	if (stamp)
		old->seen = *stamp;
	else if (pathmap_above(&walk->tree->copied, old->path) &&
		 sides_shown(walk->sides, old->path) &&
		 sides_stat_host(walk->sides, old->path, &host) == 0)
		old->seen = stamp_of(&host);
	/* A full disk cost the line. The deletion is then a conflict, but it is not hidden. */
	else if (old->whited_out && !ledger_find(walk->sides->ledger, old->path) &&
		 sides_shown(walk->sides, old->path))
		old->seen.mode = old->was.st_mode;
	return old->seen.mode != 0;
}

/* `rc` is that of the lookup that filled `old`. */
static int settle_original(const struct walk *walk, struct original *old, int rc)
{
	bool absent = rc == -ENOENT || rc == -ENOTDIR || rc == -ELOOP;

	if (rc < 0 && !absent)
		return fail(rc, "cannot read %s in the base", old->path);
	if (absent || !find_stamp(walk, old))
		*old = (struct original){ .path = old->path, .unseen = !absent };
	return 0;
}

static int find_original(const struct walk *walk, const struct original *dir, const char *name,
			 struct original *old)
{
	if (!dir->path)
		return 0;
	old->path = path_join(dir->path, name);
	if (!dir->node)
		return 0;
	return settle_original(
		walk, old, union_lookup(walk->sides->base, dir->node, name, &old->node, &old->was));
}

static bool lives_on(const struct walk *walk, const struct original *old)
{
	return S_ISDIR(old->was.st_mode) && pathmap_get(&walk->tree->origins, old->path);
}

static int delete_original(struct walk *walk, const struct original *old, size_t depth);

/*
 * Delete the entries of the base directory `old` that are not among those of `kept`, which may be
 * NULL. Returns 1 if any stay because the jail never saw them.
 */
static int delete_entries(struct walk *walk, const struct original *old, const struct touched *kept,
			  size_t depth)
{
	AUTO(strings_release) struct strings names = { 0 };
	int rc = names_gather(&names, union_each_name, walk->sides->base, old->node), stay = 0;

	if (rc < 0)
		return fail(rc, "cannot list %s in the base", old->path);
	rc = check_depth(depth, old->path);
	for (size_t i = 0; rc >= 0 && i < names.count; i++) {
		AUTO(original_release) struct original child = { 0 };

		if (kept && touched_has_child(kept, names.items[i]))
			continue;
		rc = find_original(walk, old, names.items[i], &child)
			     ?: delete_original(walk, &child, depth + 1);
		stay |= rc > 0;
	}
	return rc < 0 ? rc : stay;
}

/* Returns 1 if something stays. */
static int delete_original(struct walk *walk, const struct original *old, size_t depth)
{
	if (!old->node || lives_on(walk, old))
		return old->unseen;

	int rc = S_ISDIR(old->was.st_mode) ? delete_entries(walk, old, NULL, depth) : 0;
	if (rc >= 0)
		record(&walk->result->changed, CHANGE_DELETED, old->path, old, NULL, NULL)
			->holds_unseen = rc > 0;
	return rc;
}

static bool same_mode_and_owner(const struct stat *was, const struct stat *now)
{
	return was->st_mode == now->st_mode &&
	       (is_roots_by_default(was, now) ||
		(was->st_uid == now->st_uid && was->st_gid == now->st_gid));
}

/* A file that was written anew is not expected to have the old one's extended attributes. */
static bool same_nodes(struct sides *sides, struct node *old, const struct stat *was,
		       struct node *new, const struct stat *now)
{
	AUTO_FILE(before);
	AUTO_FILE(after);
	bool same_inode = was->st_ino == now->st_ino;

	if (same_inode && !union_in_upper(sides->jail, new))
		return true;
	if (!same_mode_and_owner(was, now) ||
	    (S_ISREG(was->st_mode) && was->st_size != now->st_size))
		return false;
	if (file_from_union(&before, sides->base, old) < 0 ||
	    file_from_union(&after, sides->jail, new) < 0)
		return S_ISDIR(was->st_mode) || (S_ISREG(was->st_mode) && was->st_size == 0);
	return file_same_contents(&before, &after) &&
	       ((!same_inode && after.xattrs.length == 0) ||
		xattr_set_equal(&before.xattrs, &after.xattrs));
}

bool compare_files(struct sides *sides, const char *path, const char *base_path)
{
	struct node *old, *new;
	struct stat was, now;

	return union_resolve(sides->base, base_path, &old, &was) == 0 &&
	       union_resolve(sides->jail, path, &new, &now) == 0 &&
	       same_nodes(sides, old, &was, new, &now);
}

/* A directory is copied up for the sake of its entries, so a chmod on the host is not ours. */
static bool directory_edited(struct sides *sides, const struct original *old,
			     const struct touched *new)
{
	struct stat was = old->was;

	if (new->now.st_mode == old->seen.mode)
		was.st_mode = new->now.st_mode;
	return !same_nodes(sides, old->node, &was, new->node, &new->now);
}

static int compare_file(struct walk *walk, const char *path, const struct original *old,
			const struct touched *new, size_t depth)
{
	struct change_array *changed = &walk->result->changed;
	bool same_inode = old->was.st_ino == new->now.st_ino;
	bool relinked = !same_inode && (old->was.st_nlink > 1 || new->now.st_nlink > 1);
	int rc = S_ISDIR(old->was.st_mode) ? delete_entries(walk, old, NULL, depth) : 0;

	if (rc < 0)
		return rc;
	if (!old->node)
		record(changed, CHANGE_ADDED, path, old, &new->now, old->path);
	else if (relinked || !same_nodes(walk->sides, old->node, &old->was, new->node, &new->now))
		record(changed, CHANGE_MODIFIED, path, old, &new->now, NULL)->holds_unseen = rc > 0;
	else if (same_inode)
		record(&walk->result->unchanged, CHANGE_MODIFIED, path, old, &new->now, NULL);
	return 0;
}

static int compare_entries(struct walk *walk, const char *path, const struct original *old,
			   const struct touched *dir, size_t depth);

static int compare_directory(struct walk *walk, const char *path, const struct original *old,
			     const struct touched *new, size_t depth)
{
	struct change_array *changed = &walk->result->changed;

	if (!S_ISDIR(old->was.st_mode)) {
		record(changed, old->node ? CHANGE_MODIFIED : CHANGE_ADDED, path, old, &new->now,
		       old->node ? NULL : old->path);
		return compare_entries(walk, path, &(struct original){ .path = old->path }, new,
				       depth);
	}
	if (directory_edited(walk->sides, old, new))
		record(changed, CHANGE_MODIFIED, path, old, &new->now, NULL);

	/* With no origin it was removed and made again. */
	int rc = new->origin ? 0 : delete_entries(walk, old, new, depth);
	return rc < 0 ? rc : compare_entries(walk, path, old, new, depth);
}

/* Returns 1 if the base has no such directory any more, so that this one is simply new. */
static int compare_renamed(struct walk *walk, const char *path, const struct original *old,
			   const struct touched *new, size_t depth)
{
	struct original source = { .path = new->origin };
	int rc = settle_original(
		walk, &source,
		union_resolve(walk->sides->base, source.path, &source.node, &source.was));

	if (rc < 0 || !S_ISDIR(source.was.st_mode))
		return rc < 0 ? rc : 1;
	rc = delete_original(walk, old, depth);
	if (rc < 0)
		return rc;
	record(&walk->result->changed, CHANGE_RENAMED, path, &source, &new->now, old->path)
		->edited = directory_edited(walk->sides, &source, new);
	return compare_entries(walk, path, &source, new, depth);
}

static int compare_entry(struct walk *walk, const char *path, struct original *old,
			 const struct touched *new, size_t depth)
{
	bool in_place = new->origin && old->path &&strcmp(new->origin, old->path) == 0;

	if (!new->node)
		return delete_original(walk, old, depth);
	if (!in_place && lives_on(walk, old)) {
		free(old->path);
		*old = (struct original){ 0 };
	}
	if (!S_ISDIR(new->now.st_mode))
		return compare_file(walk, path, old, new, depth);

	int rc = new->origin && !in_place ? compare_renamed(walk, path, old, new, depth) : 1;
	return rc > 0 ? compare_directory(walk, path, old, new, depth) : rc;
}

static int compare_entries(struct walk *walk, const char *path, const struct original *old,
			   const struct touched *dir, size_t depth)
{
	for (size_t i = 0; i < dir->count; i++) {
		const struct touched *child = &dir->children[i];
		AUTO_FREE char *child_path = path_join(path, child->name);
		AUTO(original_release) struct original original = { .whited_out = !child->node };
		int rc = find_original(walk, old, child->name, &original)
				 ?: compare_entry(walk, child_path, &original, child, depth + 1);

		if (rc < 0)
			return rc;
	}
	return 0;
}

int compare_with_base(struct sides *sides, const struct touched_tree *tree,
		      struct comparison *result)
{
	struct walk walk = { sides, tree, result };
	struct original root = { .path = tree->root.origin, .node = union_root(sides->base) };
	int rc = union_getattr(sides->base, root.node, &root.was);

	if (rc < 0)
		return fail(rc, "cannot read the base");
	if (!find_stamp(&walk, &root))
		return compare_entries(&walk, "/", &root, &tree->root, 0);
	return compare_directory(&walk, "/", &root, &tree->root, 0);
}
