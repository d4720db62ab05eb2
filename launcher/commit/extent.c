#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/commit/plan.h"

/* The changes that name one file before or after are a set, of which one stands for all. */
static size_t *leader_of(size_t *leaders, size_t index)
{
	while (leaders[index] != index)
		index = leaders[index] = leaders[leaders[index]];
	return &leaders[index];
}

/* To commit a file under only some of its names would make two files of it. */
static void add_other_names(struct plan *plan)
{
	const struct changes *changes = plan->changes;
	AUTO_FREE size_t *leaders = xrealloc(NULL, changes->count, sizeof(*leaders));
	AUTO(pathmap_clear) struct pathmap files = { 0 };

	for (size_t i = 0; i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		leaders[i] = i;
		if (has_several_names(change) && !change->twin)
			pathmap_put(&files, inode_key(0, change->now.st_ino).text, &leaders[i]);
	}
	for (size_t i = 0; files.entries && i < changes->count; i++) {
		const ino_t inos[] = { changes->items[i].was.st_ino, changes->items[i].now.st_ino };

		for (size_t side = 0; side < ARRAY_SIZE(inos); side++) {
			const size_t *first = pathmap_get(&files, inode_key(0, inos[side]).text);

			if (first)
				*leader_of(leaders, i) = *leader_of(leaders, *first);
		}
	}
	for (size_t i = 0; i < changes->count; i++)
		plan->selected[*leader_of(leaders, i)] |= plan->selected[i];
	for (size_t i = 0; i < changes->count; i++)
		plan->selected[i] = plan->selected[*leader_of(leaders, i)];
}

static void add_parents(struct plan *plan)
{
	const struct changes *changes = plan->changes;
	AUTO(pathmap_clear) struct pathmap needed = { 0 };

	for (size_t i = 0; i < changes->count; i++)
		if (plan->selected[i] && changes->items[i].now.st_mode)
			pathmap_add_lineage(&needed, changes->items[i].path);
	for (size_t i = 0; i < changes->count; i++)
		if (adds_directory(&changes->items[i]) &&
		    pathmap_get(&needed, changes->items[i].path))
			plan->selected[i] = true;
}

/* A directory can go only when it is empty. */
static void add_contents(struct plan *plan)
{
	const struct changes *changes = plan->changes;
	AUTO(pathmap_clear) struct pathmap removed = { 0 };

	for (size_t i = 0; i < changes->count; i++)
		if (plan->selected[i] && removes_directory(&changes->items[i]))
			pathmap_add(&removed, changes->items[i].base_path);
	for (size_t i = 0; i < changes->count; i++)
		if (pathmap_above(&removed, changes->items[i].base_path))
			plan->selected[i] = true;
}

void plan_widen(struct plan *plan)
{
	size_t count = plan->changes->count;
	AUTO_FREE bool *before = xalloc(count * sizeof(*before));

	while (memchr(plan->selected, false, count) && memcmp(before, plan->selected, count) != 0) {
		memcpy(before, plan->selected, count);
		add_other_names(plan);
		add_contents(plan);
		add_parents(plan);
	}
}

/* The changes that stay in the jail. */
struct remainder {
	/* Their paths, and all above them. */
	struct pathmap lineage;
	/* Both ends of each renamed directory, to its change. */
	struct pathmap renamed;
};

static void remainder_release(struct remainder *remainder)
{
	pathmap_clear(&remainder->lineage);
	pathmap_clear(&remainder->renamed);
}

static void find_remainder(const struct plan *plan, struct remainder *remainder)
{
	for (size_t i = 0; i < plan->changes->count; i++) {
		struct change *change = &plan->changes->items[i];

		if (plan->selected[i])
			continue;
		pathmap_add_lineage(&remainder->lineage, change->path);
		if (change->base_path)
			pathmap_add_lineage(&remainder->lineage, change->base_path);
		if (renames_directory(change)) {
			pathmap_put(&remainder->renamed, change->path, change);
			pathmap_put(&remainder->renamed, change->base_path, change);
		}
	}
}

static int check_independent(const struct remainder *remainder, const struct change *change)
{
	const struct change *rename =
		pathmap_above(&remainder->renamed, change->path)
			?: pathmap_above(&remainder->renamed, change->base_path);

	if (!rename)
		return 0;
	error_record(0, "cannot commit %s without the rename of %s to %s", change->path,
		     rename->base_path, rename->path);
	error_hint("Commit that directory too, or reset what you do not want of it first.");
	return -EINVAL;
}

/* The base directory that shows at a path of the jail, for the caller to free, or NULL. */
static char *shown_at(struct sides *sides, const char *path)
{
	struct node *node;
	struct stat found;

	if (union_resolve(sides->jail, path, &node, &found) < 0 || !S_ISDIR(found.st_mode))
		return NULL;
	return union_base_path(sides->jail, node);
}

/*
 * A reset must drop no other change, and must leave the host's file in sight, which it would not in
 * a directory that the jail made. There the jail keeps its copy, which is no change any more.
 */
static void consider_reset(struct plan *plan, const struct remainder *remainder,
			   struct pathmap *resets, const char *path)
{
	struct journal *journal = &plan->transaction->journal;

	if (pathmap_get(&remainder->lineage, path) || pathmap_above(resets, path))
		return;

	AUTO_FREE char *parent = path_parent(path), *shown = shown_at(plan->changes->sides, parent);
	if (shown && strcmp(shown, parent) == 0) {
		pathmap_add(resets, path);
		APPEND(journal->resets, journal->reset_count, xstrdup(path));
	}
}

/* A renamed directory that stayed in the jail would go on showing a path that the host lost. */
static int check_leaves(struct plan *plan, const struct pathmap *resets,
			const struct change *change)
{
	if (!S_ISDIR(change->now.st_mode) || pathmap_above(resets, change->path))
		return 0;

	AUTO_FREE char *shown = shown_at(plan->changes->sides, change->path);
	if (!shown || strcmp(shown, change->path) == 0)
		return 0;
	error_record(0, "cannot commit the rename of %s to %s apart from the changes around it",
		     shown, change->path);
	error_hint("Commit the directory above it too, or reset what you do not want first.");
	return -EINVAL;
}

int plan_resets(struct plan *plan)
{
	const struct changes *changes = plan->changes;
	AUTO(remainder_release) struct remainder remainder = { 0 };
	AUTO(pathmap_clear) struct pathmap resets = { 0 };
	int rc = 0;

	find_remainder(plan, &remainder);
	consider_reset(plan, &remainder, &resets, "/");
	for (size_t i = 0; rc == 0 && i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		if (!plan->selected[i])
			continue;
		consider_reset(plan, &remainder, &resets, change->path);
		if (change->kind == CHANGE_RENAMED)
			consider_reset(plan, &remainder, &resets, change->base_path);
		rc = check_independent(&remainder, change) ?: check_leaves(plan, &resets, change);
	}
	return rc;
}
