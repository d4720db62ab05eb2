#include "launcher/review/changes.h"

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/review/host.h"
#include "launcher/review/links.h"

static int by_path(const void *first, const void *second)
{
	const struct change *a = first, *b = second;

	return path_order(a->path, b->path)
		       ?: (b->kind == CHANGE_DELETED) - (a->kind == CHANGE_DELETED);
}

static void sort_and_count(struct changes *changes)
{
	if (changes->count > 1)
		qsort(changes->items, changes->count, sizeof(*changes->items), by_path);
	for (size_t i = 0; i < changes->count; i++)
		count_change(&changes->counts, &changes->items[i]);
}

static int find_changes(struct changes *changes, bool flat)
{
	AUTO(touched_release) struct touched_tree tree = { 0 };
	struct comparison comparison = { 0 };
	int rc = sides_open(&changes->files, &changes->sides);

	if (rc == 0)
		rc = touched_gather(changes->sides, flat, &tree);
	if (rc == 0)
		rc = compare_with_base(changes->sides, &tree, &comparison);
	if (rc == 0) {
		links_pair(changes->sides, &comparison);
		changes->unfound_links = links_complete(changes->sides, &comparison, flat);
	}
	change_array_release(&comparison.unchanged);
	changes->items = comparison.changed.items;
	changes->count = comparison.changed.count;
	sort_and_count(changes);
	return rc;
}

static int list(const struct jail_files *files, bool flat, struct changes **result)
{
	AUTO(changes_release) struct changes *changes = xalloc(sizeof(*changes));
	int rc = directory_has_entries(files->upper_fd, NULL);

	if (rc < 0)
		return fail(rc, "cannot read the upper layer");
	changes->files = *files;
	if (rc > 0)
		rc = find_changes(changes, flat);
	if (rc == 0)
		*result = take_pointer(&changes);
	return rc;
}

int changes_list(const struct jail_files *files, struct changes **result)
{
	return list(files, false, result);
}

int changes_list_flat(const struct jail_files *files, struct changes **result)
{
	return list(files, true, result);
}

void changes_free(struct changes *changes)
{
	if (!changes)
		return;
	change_array_release(&(struct change_array){ changes->items, changes->count });
	sides_close(changes->sides);
	free(changes);
}
