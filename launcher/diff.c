#include "launcher/review/diff.h"
#include "common/scope.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/recover.h"

static const struct syntax syntax = {
	"NAME [PATH]... [--binary]",
	"Show what a jail changed, or only below these paths, as a patch that `git apply` takes.",
	1,
	SIZE_MAX,
	{ { "binary", 0, NULL, "Include the contents of binary files" } },
};

int command_diff(int argc, char **argv)
{
	AUTO_STORED(jail);
	struct arguments arguments;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);

	if (rc != 0)
		return rc < 0 ? rc : 0;

	const struct diff_request request = { arguments.operands + 1, arguments.count - 1,
					      arguments.flags[0] };
	return recover_and_open(&jail, arguments.operands[0], STORE_SHARED)
		       ?: diff_print(stdout, &jail.files, &request);
}
