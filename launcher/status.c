#include "launcher/review/status.h"
#include "common/error.h"
#include "common/scope.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/recover.h"
#include "launcher/screen.h"

enum {
	FLAG_JSON,
	FLAG_NUL
};

static const struct syntax syntax = {
	"NAME [--json | -z]",
	"List what a jail changed: A added, M modified, D deleted, R renamed.",
	1,
	1,
	{
		[FLAG_JSON] = { "json", 0, NULL,
				"Print a JSON array, with types, modes and risks" },
		[FLAG_NUL] = { "null", 'z', NULL, "End each path with a NUL, and escape nothing" },
	},
};

enum {
	/* The heading, the prompt before it and the prompt after. */
	OTHER_ROWS = 4
};

static void print_screen(const char *name, const struct changes *changes)
{
	AUTO_FREE char *counts = status_counts(&changes->counts);
	size_t rows = screen_size(stdout).rows;

	printf("%s: %s\n", name, changes->count ? counts : "no changes");
	status_print_folded(stdout, changes, rows > OTHER_ROWS ? rows - OTHER_ROWS : 0,
			    screen_has_colour(stdout));
}

int command_status(int argc, char **argv)
{
	AUTO_STORED(jail);
	AUTO(changes_release) struct changes *changes = NULL;
	struct arguments arguments;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);
	const char *json = arguments.flags[FLAG_JSON], *nul = arguments.flags[FLAG_NUL];

	if (rc != 0)
		return rc < 0 ? rc : 0;
	if (json && nul)
		return refuse(-EINVAL, "--json and -z exclude each other");
	rc = recover_and_open(&jail, arguments.operands[0], STORE_SHARED)
		     ?: changes_list(&jail.files, &changes);
	if (rc != 0)
		return rc;
	if (json || nul)
		status_print(stdout, changes, NULL, json ? STATUS_JSON : STATUS_NUL_TERMINATED);
	else if (isatty(STDOUT_FILENO))
		print_screen(jail.store->name, changes);
	else
		status_print(stdout, changes, NULL, STATUS_LINES);
	return finish_output(stdout);
}
