#include "launcher/jail/started.h"

#include <poll.h>
#include <string.h>
#include <sys/mman.h>

#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "launcher/jail/control.h"

int started_query(int jail_fd, struct started *result)
{
	AUTO(message_release) struct message greeting;
	AUTO_CLOSE int connection = control_connect(jail_fd, &greeting);

	if (connection < 0)
		return connection;
	if (result)
		*result = (struct started){ .in_memory = greeting.value,
					    .upper_fd = take_fd(&greeting.fds[CONTROL_UPPER]),
					    .ledger_fd = take_fd(&greeting.fds[CONTROL_LEDGER]) };
	return 0;
}

int started_reset(int jail_fd, char *const *paths, size_t count)
{
	AUTO(message_release) struct message greeting;
	AUTO_CLOSE int connection = control_connect(jail_fd, &greeting);
	if (connection < 0)
		return connection;

	AUTO_CLOSE int list = SYS(memfd_create("paths", MFD_CLOEXEC));
	int rc = list < 0 ? list : 0;
	for (size_t i = 0; rc == 0 && i < count; i++)
		rc = write_all(list, paths[i], strlen(paths[i]) + 1);
	if (rc == 0)
		rc = channel_pass(connection, MESSAGE_RESET, list);
	if (rc < 0)
		return fail(rc, "cannot ask the started jail to reset");
	return channel_expect(connection, "the started jail", MESSAGE_READY,
			      &(struct message){ 0 });
}

int started_stop(int jail_fd)
{
	AUTO(message_release) struct message greeting;
	AUTO_CLOSE int connection = control_connect(jail_fd, &greeting);
	if (connection < 0)
		return connection;

	struct pollfd ended = { greeting.fds[CONTROL_PROCESS], POLLIN, 0 };
	int rc = channel_tell(connection, MESSAGE_STOP, 0);
	if (rc == 0 || rc == -EPIPE)
		rc = (int)SYS(TEMP_FAILURE_RETRY(poll(&ended, 1, -1)));
	return rc < 0 ? fail(rc, "cannot stop the jail") : 0;
}
