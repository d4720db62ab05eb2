#include "launcher/limits/janitor.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/scope.h"
#include "common/units.h"

#define PATIENCE (20 * SECOND)

/* A cgroup is busy until its last process has died, and tearing down a large one takes a while. */
static void remove_directories(const struct janitor *janitor)
{
	uint64_t deadline = monotonic_now() + PATIENCE;
	useconds_t pause = 250;

	for (size_t i = 0; i < janitor->count; i++) {
		const char *directory = janitor->directories[i];

		while (directory && rmdir(directory) < 0 && errno == EBUSY &&
		       monotonic_now() < deadline) {
			usleep(pause);
			pause = MIN(2 * pause, 50000);
		}
	}
}

static _Noreturn void stand_by(const struct janitor *janitor, int lifeline)
{
	sigset_t all;
	char nothing;

	sigfillset(&all);
	if (sigprocmask(SIG_SETMASK, &all, NULL) < 0 || setsid() < 0 || dup2(lifeline, 0) < 0 ||
	    close_range(1, ~0U, 0) < 0 || write(0, "", 1) != 1)
		_exit(EXIT_FAILURE);
	while (read(0, &nothing, 1) < 0 && errno == EINTR)
		continue;
	remove_directories(janitor);
	_exit(EXIT_SUCCESS);
}

int janitor_start(struct janitor *janitor, char *const *directories, size_t count)
{
	int ends[2];
	char ready;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return negative_errno();

	AUTO_CLOSE int ours = ends[0], theirs = ends[1];
	*janitor = (struct janitor){ .directories = directories, .count = count };

	pid_t pid = SYS(fork());
	if (pid < 0)
		return pid;
	if (pid == 0)
		stand_by(janitor, theirs);
	close_fd(&theirs);
	janitor->pid = pid;
	janitor->lifeline = take_fd(&ours);
	/* Until it has left our process group, one signal could end us both. */
	return TEMP_FAILURE_RETRY(read(janitor->lifeline, &ready, 1)) == 1 ? 0 : -ECHILD;
}

void janitor_finish(struct janitor *janitor)
{
	int status = -1;

	if (!janitor->pid)
		return;
	/* Unlike close, this reaches the janitor even while another child holds a copy. */
	if (shutdown(janitor->lifeline, SHUT_WR) < 0 ||
	    TEMP_FAILURE_RETRY(waitpid(janitor->pid, &status, 0)) < 0 || status != 0)
		remove_directories(janitor);
	close_fd(&janitor->lifeline);
	janitor->pid = 0;
}
