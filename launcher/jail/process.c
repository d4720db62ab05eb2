#include "launcher/jail/process.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/error.h"
#include "common/scope.h"
#include "launcher/jail/channel.h"
#include "launcher/remedies.h"

pid_t process_spawn(unsigned long flags)
{
	/* Architectures order clone's other arguments differently, but all of those are zero. */
	return flags ? (pid_t)SYS(syscall(SYS_clone, flags | SIGCHLD, 0, 0, 0, 0)) : SYS(fork());
}

pid_t process_spawn_with_channel(unsigned long flags, int *channel)
{
	AUTO_CLOSE int parents = -1, childs = -1;
	int rc = channel_pair(&parents, &childs);
	if (rc < 0)
		return rc;

	pid_t pid = process_spawn(flags);
	if (pid < 0 && (flags & CLONE_NEWUSER))
		return remedy(NEED_USER_NAMESPACE, fail(pid, "cannot make a user namespace"));
	if (pid < 0)
		return fail(pid, "cannot make a process");
	*channel = take_fd(pid ? &parents : &childs);
	return pid;
}

int process_follow_parent(int channel)
{
	struct pollfd parent = { .fd = channel };
	int rc = SYS(prctl(PR_SET_PDEATHSIG, SIGKILL));

	if (rc == 0)
		rc = SYS(poll(&parent, 1, 0));
	return rc > 0 ? -EPIPE : rc;
}

sigset_t process_signal_set(const int *signals, size_t count)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < count; i++)
		sigaddset(&set, signals[i]);
	return set;
}

int process_keep_only(const int *fds, size_t count)
{
	for (int first = STDERR_FILENO + 1;;) {
		int kept = INT_MAX;

		for (size_t i = 0; i < count; i++)
			if (fds[i] >= first && fds[i] < kept)
				kept = fds[i];
		if (kept > first && close_range((unsigned)first, (unsigned)kept - 1, 0) < 0)
			return negative_errno();
		if (kept == INT_MAX)
			return 0;
		first = kept + 1;
	}
}

int process_leave_streams(void)
{
	AUTO_CLOSE int null = SYS(open("/dev/null", O_RDWR | O_CLOEXEC));
	int rc = null;

	for (int fd = 0; rc >= 0 && fd <= STDERR_FILENO; fd++)
		rc = SYS(dup2(null, fd));
	return rc < 0 ? rc : 0;
}

void process_reap(pid_t *pid, struct rusage *usage)
{
	if (*pid > 0)
		(void)TEMP_FAILURE_RETRY(wait4(*pid, NULL, 0, usage));
	*pid = 0;
}

void process_end(pid_t *pid)
{
	if (*pid > 0)
		kill(*pid, SIGKILL);
	process_reap(pid, NULL);
}
