#include "launcher/review/selection.h"

#include <string.h>

#include "common/alloc.h"
#include "common/pathmap.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/screen.h"

char *path_into_jail(const struct view *view, const char *path)
{
	for (size_t i = 0; i < view_layer_count(view); i++)
		if (path_within(path, view_layer(view, i)))
			return path_join("/", path_below(path, view_layer(view, i)));
	return xstrdup(path);
}

/* The first reading that has changes: as written, then with more and more links followed. */
static char *interpret(const struct changes *changes, const struct pathmap *changed,
		       const char *argument)
{
	AUTO_FREE char *literal = path_absolute(argument), *dir = path_parent(literal);
	AUTO_FREE char *real_dir = path_real(dir), *real = path_real(argument);
	AUTO_FREE char *named = path_join(real_dir, path_name(literal));
	const char *readings[] = { literal, named, real };

	for (size_t i = 0; argument[0] && i < ARRAY_SIZE(readings); i++) {
		AUTO_FREE char *inside = path_into_jail(changes->files.view, readings[i]);

		if (pathmap_get(changed, inside))
			return take_pointer(&inside);
	}
	return pathmap_get(changed, literal) && argument[0] == '/' ? take_pointer(&literal) : NULL;
}

/* Below a renamed directory, a path in the jail and the same path in the base are two things. */
struct scope {
	struct pathmap in_jail, in_base;
	/* What the arguments mean. */
	struct strings named;
};

static void scope_release(struct scope *scope)
{
	pathmap_clear(&scope->in_jail);
	pathmap_clear(&scope->in_base);
	strings_release(&scope->named);
}

static void parse_scope(const struct changes *changes, char *const *arguments, size_t count,
			struct scope *scope)
{
	AUTO(pathmap_clear) struct pathmap changed = { 0 };

	pathmap_add(&changed, "/");
	for (size_t i = 0; i < changes->count; i++) {
		pathmap_add_lineage(&changed, changes->items[i].path);
		if (changes->items[i].kind == CHANGE_RENAMED)
			pathmap_add_lineage(&changed, changes->items[i].base_path);
	}
	for (size_t i = 0; i < count; i++) {
		char *path = interpret(changes, &changed, arguments[i]);

		if (!path) {
			say("the jail changed nothing at '%s'", arguments[i]);
			continue;
		}
		pathmap_add(&scope->in_jail, path);
		pathmap_add(&scope->in_base, path);
		APPEND(scope->named.items, scope->named.count, path);
	}
}

/* Returns whether the scope grew. */
static bool select_within(const struct changes *changes, struct scope *scope, bool *selected)
{
	bool grew = false;

	for (size_t i = 0; i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		if (selected[i])
			continue;
		selected[i] = pathmap_above(&scope->in_base, change->base_path) ||
			      (change->now.st_mode && pathmap_above(&scope->in_jail, change->path));
		if (selected[i] && renames_directory(change)) {
			grew |= pathmap_add(&scope->in_jail, change->path);
			grew |= pathmap_add(&scope->in_base, change->base_path);
			grew |= change->place && pathmap_add(&scope->in_base, change->place);
		}
	}
	return grew;
}

static bool *select_scope(const struct changes *changes, char *const *arguments, size_t count,
			  struct scope *scope)
{
	bool *selected = xalloc(changes->count * sizeof(*selected));

	if (count == 0)
		return memset(selected, true, changes->count);
	parse_scope(changes, arguments, count, scope);
	while (select_within(changes, scope, selected))
		continue;
	return selected;
}

bool *select_changes(const struct changes *changes, char *const *arguments, size_t count)
{
	AUTO(scope_release) struct scope scope = { 0 };

	return select_scope(changes, arguments, count, &scope);
}

void select_paths(const struct changes *changes, char *const *arguments, size_t count,
		  struct strings *paths)
{
	AUTO(scope_release) struct scope scope = { 0 };
	AUTO_FREE bool *selected = select_scope(changes, arguments, count, &scope);

	*paths = scope.named;
	scope.named = (struct strings){ 0 };
	for (size_t i = 0; i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		if (selected[i] && change->kind == CHANGE_RENAMED) {
			APPEND(paths->items, paths->count, xstrdup(change->path));
			APPEND(paths->items, paths->count, xstrdup(change->base_path));
		}
	}
}
