#include "common/error.h"
#include "common/scope.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/recover.h"
#include "launcher/review/selection.h"

static const struct syntax syntax = {
	"NAME [PATH]...",
	"Drop a jail's changes, or only those below these paths, and keep the jail.",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
};

/* The host may now change those files as it likes, and that is no conflict. */
static int forget_versions(const struct changes *changes, const struct strings *paths)
{
	AUTO(pathmap_clear) struct pathmap dropped = { 0 };
	int rc = 0;

	for (size_t i = 0; i < paths->count; i++)
		pathmap_add(&dropped, paths->items[i]);
	for (size_t i = 0; rc == 0 && i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		/* It keeps the change for as long as another of its names does. */
		if (has_several_names(change))
			continue;
		if (change->base_path && pathmap_above(&dropped, change->base_path) &&
		    pathmap_above(&dropped, change->path))
			rc = ledger_revise(changes->files.ledger_fd, change->base_path, NULL);
	}
	return rc < 0 ? fail(rc, "cannot update the jail's ledger") : 0;
}

static int reset_paths(const struct stored *jail, char *const *arguments, size_t count)
{
	AUTO(changes_release) struct changes *changes = NULL;
	AUTO(strings_release) struct strings paths = { 0 };
	int rc = changes_list(&jail->files, &changes);

	if (rc < 0)
		return rc;
	select_paths(changes, arguments, count, &paths);
	return stored_reset(jail, paths.items, paths.count) ?: forget_versions(changes, &paths);
}

int command_reset(int argc, char **argv)
{
	AUTO_STORED(jail);
	struct arguments arguments;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);

	if (rc != 0)
		return rc < 0 ? rc : 0;
	rc = recover_and_open(&jail, arguments.operands[0], STORE_EXCLUSIVE);
	if (rc < 0)
		return rc;
	if (arguments.count > 1)
		return reset_paths(&jail, arguments.operands + 1, arguments.count - 1);
	return stored_reset(&jail, (char *[]){ (char[]){ "/" } }, 1);
}
