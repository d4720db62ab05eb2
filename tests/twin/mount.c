#include "tests/twin/mount.h"

#include <err.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include "common/scope.h"

enum {
	PATIENCE_MILLISECONDS = 20000
};

static pid_t server, killer;

static pid_t fork_or_die(void)
{
	pid_t pid = fork();

	if (pid < 0 || (pid == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) < 0))
		err(EXIT_FAILURE, "cannot fork");
	return pid;
}

static int wait_for(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot wait");
	return status;
}

void mount_start(const char *program)
{
	struct statfs filesystem;

	server = fork_or_die();
	if (server == 0) {
		execlp(program, program, "-f", "-o",
		       "lowerdir=top:bottom,upperdir=upper,workdir=work", "mnt", NULL);
		err(EXIT_FAILURE, "cannot run %s", program);
	}
	for (int waited = 0; waited < PATIENCE_MILLISECONDS; waited++) {
		if (statfs("mnt", &filesystem) == 0 && filesystem.f_type == FUSE_SUPER_MAGIC)
			return;
		if (waitpid(server, NULL, WNOHANG) != 0)
			break;
		usleep(1000);
	}
	errx(EXIT_FAILURE, "%s did not mount", program);
}

static void unmount(void)
{
	if (umount("mnt") == 0)
		return;
	if (errno != EPERM)
		err(EXIT_FAILURE, "cannot unmount");

	pid_t helper = fork_or_die();
	if (helper == 0) {
		execlp("fusermount3", "fusermount3", "-u", "mnt", NULL);
		err(EXIT_FAILURE, "cannot run fusermount3");
	}
	if (wait_for(helper) != 0)
		errx(EXIT_FAILURE, "fusermount3 failed");
}

void mount_stop(void)
{
	unmount();

	int status = wait_for(server);
	if (status != 0)
		errx(EXIT_FAILURE, "the server ended with wait status %#x", status);
}

/* Reconfiguring a filesystem, even to no effect, prunes its dentries [fs/super.c]. */
void mount_drop_caches(void)
{
	AUTO_CLOSE int context = fspick(AT_FDCWD, "mnt", FSPICK_CLOEXEC);

	if (context < 0 && errno == EPERM)
		return;
	if (context < 0 || fsconfig(context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0) < 0)
		err(EXIT_FAILURE, "cannot drop the caches");
}

/*
 * From a process of its own: a signal handler of ours would run only between two requests, since a
 * caller cannot leave a request that the server has taken.
 */
void mount_kill_after(unsigned microseconds)
{
	killer = fork_or_die();
	if (killer == 0) {
		closefrom(STDERR_FILENO + 1);
		usleep(microseconds);
		_exit(kill(server, SIGKILL) < 0);
	}
}

void mount_await_kill(void)
{
	int status = wait_for(server);

	if (wait_for(killer) != 0 || !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
		errx(EXIT_FAILURE, "the server ended by itself, with wait status %#x", status);
	unmount();
}
