#include "common/error.h"
#include "common/scope.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/commit/conclude.h"
#include "launcher/recover.h"

static const struct syntax syntax = {
	"NAME...",
	"Delete jails, with their changes and what `undo` would restore. A started one is stopped.",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
};

static int remove_jail(const char *name)
{
	AUTO_STORED(jail);
	int rc = recover_and_open(&jail, name, STORE_DISPOSAL);

	if (rc == 0 && jail.started)
		rc = started_stop(jail.store->dir_fd);
	return rc ?: forget_last_commit(&jail) ?: store_remove(jail.store);
}

int command_rm(int argc, char **argv)
{
	struct arguments arguments;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);
	size_t failures = 0;

	if (rc != 0)
		return rc < 0 ? rc : 0;
	for (size_t i = 0; i < arguments.count; i++) {
		rc = remove_jail(arguments.operands[i]);
		if (rc < 0) {
			error_print("unionjail", rc);
			failures++;
		}
	}
	return failures == 0 ? 0 : failures < arguments.count ? STATUS_PARTIAL : STATUS_OWN_FAILURE;
}
