#include "launcher/review/diff.h"

#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/pathmap.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/review/patch.h"
#include "launcher/review/selection.h"
#include "launcher/screen.h"

static void widen(char **dir, const char *path)
{
	if (!*dir)
		*dir = path_parent(path);
	while ((*dir)[1] && (!path_within(path, *dir) || strcmp(path, *dir) == 0))
		path_climb(dir);
}

static bool is_work_tree(const struct sides *sides, const char *dir)
{
	AUTO_FREE char *path = path_join(dir, ".git");

	return sides_stat_host(sides, path, &(struct stat){ 0 }) == 0;
}

/*
 * What the names are relative to, such that `git apply` takes them: the work tree that holds every
 * change, or else the current directory if it does, or else the root.
 */
static char *choose_root(const struct changes *changes, const bool *selected)
{
	AUTO_FREE char *common = NULL, *here = path_real(".");

	for (size_t i = 0; i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		if (!selected[i] || (S_ISDIR(change->was.st_mode) && S_ISDIR(change->now.st_mode)))
			continue;
		widen(&common, change->path);
		widen(&common, change->base_path ?: change->path);
	}

	AUTO_FREE char *current = path_into_jail(changes->files.view, here);
	bool holds_all = common && path_within(common, current);
	/* From where the user stands first: the changes may all lie in a nested repository. */
	const char *starts[] = { holds_all ? current : NULL, common };
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		AUTO_FREE char *dir = starts[i] ? xstrdup(starts[i]) : NULL;

		while (dir && dir[1] && !is_work_tree(changes->sides, dir))
			path_climb(&dir);
		if (dir && is_work_tree(changes->sides, dir))
			return take_pointer(&dir);
	}
	return xstrdup(holds_all ? current : "/");
}

struct diffing {
	struct patch_style style;
	const struct changes *changes;
	const char *root;
	/* The directories that renames empty. */
	struct pathmap sources;
};

static const char *name_of(const struct diffing *diffing, const char *path)
{
	bool below = path_within(path, diffing->root) && strcmp(path, diffing->root) != 0;

	return below ? path_below(path, diffing->root) : path;
}

static bool git_has(mode_t mode)
{
	return S_ISREG(mode) || S_ISLNK(mode);
}

/* Directories and special files. One that is added or deleted with its entries goes unsaid. */
static void remark_on_others(const struct diffing *diffing, const struct change *change)
{
	const struct change *next = change + 1,
			    *end = diffing->changes->items + diffing->changes->count;
	mode_t was = git_has(change->was.st_mode) ? 0 : change->was.st_mode;
	mode_t now = git_has(change->now.st_mode) ? 0 : change->now.st_mode;
	AUTO_FREE char *remark = NULL;

	if (was && now)
		remark = xformat("%s with mode %04o becomes %s with mode %04o", file_type_name(was),
				 was & ALLPERMS, file_type_name(now), now & ALLPERMS);
	else if ((was || now) && !(was && pathmap_get(&diffing->sources, change->path)) &&
		 !(next < end && path_within(next->path, change->path)))
		remark = xformat("%s %s", was ? "deleted" : "new", file_type_name(was ?: now));
	if (remark)
		patch_remark(&diffing->style, name_of(diffing, change->path), remark);
}

static int print_versions(const struct diffing *diffing, struct patch_side old,
			  struct patch_side new)
{
	const struct patch_style *style = &diffing->style;

	if (!old.file && !new.file)
		return 0;
	if (old.file && new.file && !old.file->target == !new.file->target)
		return patch_print(style, old, new);

	/* Git has a change of type as a deletion and an addition. */
	int rc = old.file ? patch_print(style, old, (struct patch_side){ old.name, NULL }) : 0;
	return rc == 0 && new.file ? patch_print(style, (struct patch_side){ new.name, NULL }, new)
				   : rc;
}

static int print_change(const struct diffing *diffing, const struct change *change)
{
	const struct sides *sides = diffing->changes->sides;
	AUTO_FILE(before);
	AUTO_FILE(after);
	struct patch_side old = { name_of(diffing, change->base_path ?: change->path),
				  git_has(change->was.st_mode) ? &before : NULL };
	struct patch_side new = { name_of(diffing, change->path),
				  git_has(change->now.st_mode) ? &after : NULL };

	remark_on_others(diffing, change);
	if (old.file && file_from_union_path(&before, sides->base, change->base_path) < 0) {
		patch_remark(&diffing->style, old.name, "the old version cannot be read");
		old.file = NULL;
	}

	int rc = new.file ? file_from_union_path(&after, sides->jail, change->path) : 0;
	if (rc < 0)
		return fail(rc, "cannot read %s in the jail", change->path);
	rc = print_versions(diffing, old, new);
	if (rc > 0 &&
	    (change->was.st_uid != change->now.st_uid || change->was.st_gid != change->now.st_gid))
		patch_remark(&diffing->style, new.name, "the owner changes");
	else if (rc > 0 && !xattr_set_equal(&before.xattrs, &after.xattrs))
		patch_remark(&diffing->style, new.name, "the extended attributes change");
	return rc < 0 ? rc : 0;
}

int diff_print(FILE *out, const struct jail_files *files, const struct diff_request *request)
{
	AUTO(changes_release) struct changes *changes = NULL;
	int rc = changes_list_flat(files, &changes);
	if (rc < 0)
		return rc;

	AUTO_FREE bool *selected = select_changes(changes, request->paths, request->path_count);
	if (!memchr(selected, true, changes->count))
		return 0;

	AUTO_FREE char *root = choose_root(changes, selected);
	struct pager pager;
	pager_open(&pager, out);

	struct diffing diffing = { { pager.out, isatty(fileno(out)), screen_has_colour(out),
				     request->binary },
				   changes,
				   .root = root };
	for (size_t i = 0; i < changes->count; i++)
		if (changes->items[i].kind == CHANGE_RENAMED)
			pathmap_add_lineage(&diffing.sources, changes->items[i].base_path);
	for (size_t i = 0; rc == 0 && i < changes->count && !ferror(pager.out); i++)
		if (selected[i])
			rc = print_change(&diffing, &changes->items[i]);

	pathmap_clear(&diffing.sources);

	int closed = pager_close(&pager);
	return rc ?: closed;
}
