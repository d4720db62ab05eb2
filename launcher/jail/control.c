#include "launcher/jail/control.h"

#include <sys/socket.h>

#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "launcher/jail/started.h"

struct sockaddr_un control_address(int jail_fd)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/" STARTED_SOCKET,
		 fd_path(jail_fd).text);
	return address;
}

int control_connect(int jail_fd, struct message *greeting)
{
	struct sockaddr_un address = control_address(jail_fd);
	AUTO_CLOSE int connection = SYS(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
	int rc = connection < 0
			 ? connection
			 : SYS(connect(connection, (struct sockaddr *)&address, sizeof(address)));

	*greeting = (struct message){ 0 };
	/* A server that was killed leaves its socket behind. */
	if (rc == -ENOENT || rc == -ECONNREFUSED)
		return -ESRCH;
	if (rc < 0)
		return fail(rc, "cannot reach the started jail");
	rc = channel_expect(connection, "the started jail", MESSAGE_READY, greeting);
	if (rc == -EPIPE) {
		error_clear();
		return -ESRCH;
	}
	return rc < 0 ? rc : take_fd(&connection);
}
