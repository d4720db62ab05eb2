#include <fcntl.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/escape.h"
#include "common/scope.h"
#include "common/tree.h"
#include "common/units.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/recover.h"
#include "launcher/screen.h"

static const struct syntax syntax = {
	"[-q]",
	"List the stored jails, each with its state, the room that its changes take, and its base.",
	0,
	0,
	{ { "names", 'q', NULL, "Print only the names" } },
};

#define ROW "%-24s %-9s %9s  %s\n"

static int add_size(void *total, int dir_fd, const char *name, bool is_directory)
{
	struct stat found;

	if (!is_directory && fstatat(dir_fd, name, &found, AT_SYMLINK_NOFOLLOW) == 0)
		*(uint64_t *)total += (uint64_t)found.st_blocks * S_BLKSIZE;
	return 0;
}

static int print_row(void *context, const char *name)
{
	AUTO_STORED(jail);
	int rc = stored_open(&jail, name, STORE_SHARED);

	(void)context;
	if (rc < 0) {
		printf(ROW, name, rc == -EBUSY ? "busy" : "unusable", "-", "-");
		error_clear();
		return 0;
	}

	const struct view *view = jail.files.view;
	uint64_t size = 0;
	AUTO_FREE char *base = escape(view_layer(view, 0));
	AUTO_FREE char *bases = view->base_count > 1
					? xformat("%s and %zu more", base, view->base_count - 1)
					: NULL;
	/* A run may be changing the tree, so the walk may end early. */
	(void)walk_contents(jail.files.upper_fd, add_size, &size);
	printf(ROW, name,
	       !jail.started	       ? "stored"
	       : jail.server.in_memory ? "in-memory"
				       : "started",
	       format_size(size).text, bases ?: base);
	return 0;
}

static int print_name(void *context, const char *name)
{
	(void)context;
	puts(name);
	return 0;
}

int command_list(int argc, char **argv)
{
	struct arguments arguments;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);

	if (rc != 0)
		return rc < 0 ? rc : 0;
	recover_commits();
	if (!arguments.flags[0] && isatty(STDOUT_FILENO))
		printf(ROW, "NAME", "STATE", "SIZE", "BASE");
	return store_each(arguments.flags[0] ? print_name : print_row, NULL)
		       ?: finish_output(stdout);
}
