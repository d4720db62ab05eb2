#include "common/scope.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/commit/commit.h"
#include "launcher/recover.h"

static const struct syntax syntax = {
	"NAME [--force]",
	"Take the last commit off the host, and return its changes to the jail.",
	1,
	1,
	{ { "force", 'f', NULL,
	    "Go ahead in spite of conflicts: newer edits go to the jail too" } },
};

int command_undo(int argc, char **argv)
{
	AUTO_STORED(jail);
	struct arguments arguments;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);

	if (rc != 0)
		return rc < 0 ? rc : 0;
	return recover_and_open(&jail, arguments.operands[0], STORE_EXCLUSIVE)
		       ?: undo_commit(&jail, arguments.flags[0]);
}
