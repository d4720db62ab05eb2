#include "launcher/commit/commit.h"
#include "common/scope.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/recover.h"

enum {
	FLAG_DRY_RUN,
	FLAG_FORCE
};

static const struct syntax syntax = {
	"NAME [PATH]... [--dry-run] [--force]",
	"Apply a jail's changes to the host, or only those below these paths.\n"
	"If the host changed one of them meanwhile, list the conflicts and change nothing.",
	1,
	SIZE_MAX,
	{
		[FLAG_DRY_RUN] = { "dry-run", 'n', NULL,
				   "Make every check, and list what would change" },
		[FLAG_FORCE] = { "force", 'f', NULL, "Go ahead in spite of conflicts" },
	},
};

int command_commit(int argc, char **argv)
{
	AUTO_STORED(jail);
	struct arguments arguments;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);

	if (rc != 0)
		return rc < 0 ? rc : 0;

	const struct commit_request request = { arguments.operands + 1, arguments.count - 1,
						arguments.flags[FLAG_DRY_RUN],
						arguments.flags[FLAG_FORCE] };
	return recover_and_open(&jail, arguments.operands[0],
				request.dry_run ? STORE_SHARED : STORE_EXCLUSIVE)
		       ?: commit_jail(&jail, &request);
}
