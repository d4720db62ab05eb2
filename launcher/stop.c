/* `unionjail stop`: end a started jail's server, and with it the mount and any run on it. */

#include "common/error.h"
#include "common/scope.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/jail/started.h"
#include "launcher/store.h"

static const struct syntax syntax = {
	"NAME",
	"Unmount a started jail, and end any run in it. Its changes stay, unless it was\n"
	"started with --in-memory.",
	.min_operands = 1,
	.max_operands = 1,
};

int command_stop(int argc, char **argv)
{
	AUTO(store_release) struct store *store = NULL;
	struct arguments arguments;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);

	if (rc != 0)
		return rc < 0 ? rc : 0;
	rc = store_open(arguments.operands[0], STORE_SHARED, &store);
	if (rc == 0)
		rc = started_stop(store->dir_fd);
	if (rc != -ESRCH)
		return rc;
	fprintf(stderr, "unionjail: the jail '%s' was not started\n", store->name);
	return 0;
}
