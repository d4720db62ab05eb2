/* `unionjail stop`: end a started jail's server, and with it the mount and any run on it. */
#include <string.h>

#include "common/error.h"
#include "common/scope.h"
#include "launcher/commands.h"
#include "launcher/jail/started.h"
#include "launcher/store.h"

int command_stop(int argc, char **argv)
{
	AUTO(store_release) struct store *store = NULL;

	if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
		puts("Usage: unionjail stop NAME\n"
		     "Unmount a started jail, and end any run in it. Its changes stay, unless it "
		     "was\n"
		     "started with --in-memory.");
		return 0;
	}
	if (argc != 2)
		return refuse(-EINVAL, "stop takes the name of one jail: unionjail stop NAME");

	int rc = store_open(argv[1], STORE_SHARED, &store);
	if (rc == 0)
		rc = started_stop(store->dir_fd);
	if (rc != -ESRCH)
		return rc;
	fprintf(stderr, "unionjail: the jail '%s' was not started\n", store->name);
	return 0;
}
