#include "launcher/jail/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/jail/control.h"
#include "launcher/jail/shape.h"
#include "launcher/jail/started.h"

enum {
	WATCH_ENDED,
	WATCH_LISTENER,
	FIRST_CALLER,
	/* Each caller takes a descriptor from the union. More wait their turn. */
	MAX_CALLERS = 256
};

struct keeper {
	struct unionfs *fs;
	int listener;
	struct message greeting;
	struct pollfd watched[FIRST_CALLER + MAX_CALLERS];
	nfds_t count;
};

int keeper_listen(const struct jail_plan *plan, uint64_t upper_bytes)
{
	struct sockaddr_un address = control_address(plan->store->dir_fd);
	int rc = shape_record(plan, upper_bytes);
	if (rc < 0)
		return rc;

	AUTO_CLOSE int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener < 0 ||
	    (unlinkat(plan->store->dir_fd, STARTED_SOCKET, 0) < 0 && errno != ENOENT) ||
	    bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(listener, SOMAXCONN) < 0)
		return fail(negative_errno(), "cannot make the jail's control socket");
	return take_fd(&listener);
}

/* How many pid namespaces, from that of our /proc down, hold the process. 0 if it is unknown. */
static unsigned pid_depth(pid_t pid)
{
	AUTO_FREE char *path = xformat("/proc/%d/status", pid), *status = NULL;
	unsigned depth = 0;

	if (read_file_at(AT_FDCWD, path, MIB, &status) < 0)
		return 0;

	const char *line = strstr(status, "\nNSpid:");
	for (const char *at = line ? line + 1 : ""; *at && *at != '\n'; at++)
		depth += *at == '\t';
	return depth;
}

/* No jail can see the socket, unless one with another state directory binds this one. */
static bool may_be_jailed(int connection)
{
	struct ucred peer;

	if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) <
	    0)
		return true;
	/* A caller from above our pid namespace has no number in it. */
	return peer.pid != 0 && pid_depth(peer.pid) != 1;
}

static void admit(struct keeper *keeper)
{
	AUTO_CLOSE int connection = accept4(keeper->listener, NULL, NULL, SOCK_CLOEXEC);

	if (connection < 0)
		return;
	if (may_be_jailed(connection))
		channel_fail(connection,
			     refuse(-EPERM, "a started jail takes no orders from a pid namespace "
					    "below its own"));
	else if (channel_send(connection, &keeper->greeting) == 0)
		keeper->watched[keeper->count++] =
			(struct pollfd){ take_fd(&connection), POLLIN, 0 };
}

static int reset_each(struct unionfs *fs, int list)
{
	AUTO_FREE char *paths = NULL;
	ssize_t length = read_all(list, SIZE_MAX, &paths);

	if (length < 0)
		return fail((int)length, "cannot read the paths to reset");
	for (const char *path = paths; path < paths + length; path += strlen(path) + 1) {
		int rc = union_reset(fs, path);

		if (rc < 0)
			return fail(rc, "cannot reset %s", path);
	}
	return 0;
}

/* False when told to stop. */
static bool answer(struct keeper *keeper, struct pollfd *caller)
{
	AUTO(message_release) struct message request;
	int rc = channel_receive(caller->fd, "a caller", &request);

	if (rc == 0 && request.kind == MESSAGE_STOP)
		return false;
	if (rc == 0 && request.kind == MESSAGE_RESET) {
		rc = reset_each(keeper->fs, request.fds[0]);
		if (channel_tell(caller->fd, rc < 0 ? MESSAGE_FAILED : MESSAGE_READY, rc) == 0)
			return true;
	}
	close(caller->fd);
	*caller = keeper->watched[--keeper->count];
	return true;
}

static int answer_until_stopped(struct keeper *keeper)
{
	struct pollfd *watched = keeper->watched;

	for (;;) {
		bool full = keeper->count == ARRAY_SIZE(keeper->watched);

		watched[WATCH_LISTENER] =
			(struct pollfd){ full ? -1 : keeper->listener, POLLIN, 0 };
		if (TEMP_FAILURE_RETRY(poll(watched, keeper->count, -1)) < 0)
			return negative_errno();
		if (watched[WATCH_ENDED].revents)
			return 0;
		for (nfds_t i = keeper->count; i-- > FIRST_CALLER;)
			if (watched[i].revents && !answer(keeper, &watched[i]))
				return 0;
		if (watched[WATCH_LISTENER].revents)
			admit(keeper);
	}
}

int keeper_serve(const struct server_orders *orders, struct unionfs *fs, int ended_fd, int upper_fd)
{
	struct message namespaces;
	int self = SYS(pidfd_open(getpid(), 0));
	if (self < 0)
		return fail(self, "cannot make a handle for the server's process");

	int rc = channel_expect(orders->parent, "unionjail", MESSAGE_GO, &namespaces);
	if (rc == 0)
		rc = channel_tell(orders->parent, MESSAGE_READY, 0);
	if (rc < 0)
		return rc;

	struct keeper keeper = {
		.fs = fs,
		.listener = orders->listener,
		.greeting = { .kind = MESSAGE_READY,
			      .value = orders->plan->options.in_memory,
			      .fds = { [CONTROL_UPPER] = upper_fd,
				       [CONTROL_LEDGER] = orders->ledger_fd,
				       [CONTROL_NOTICES] = notices_fd(orders->notices),
				       [CONTROL_USER_NAMESPACE] = namespaces.fds[0],
				       [CONTROL_MOUNT_NAMESPACE] = namespaces.fds[1],
				       [CONTROL_PROCESS] = self },
			      .fd_count = CONTROL_FD_COUNT },
		.watched = { [WATCH_ENDED] = { ended_fd, POLLIN, 0 } },
		.count = FIRST_CALLER,
	};
	return answer_until_stopped(&keeper);
}
