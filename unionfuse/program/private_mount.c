#include "unionfuse/program/private_mount.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/id_maps.h"
#include "common/mounts.h"
#include "common/scope.h"

struct order {
	/* A tree to clone, or NULL for a tmpfs. */
	const char *path;
	/* Its attributes, or its size. */
	uint64_t number;
};

static int make(const struct order *order)
{
	return order->path ? detached_clone(AT_FDCWD, order->path, order->number)
			   : detached_tmpfs(order->number, 0);
}

static int make_in_namespace(const struct order *order, int result_fd)
{
	AUTO_CLOSE int fd = unshare_as_self(CLONE_NEWNS) ?: make(order);

	return fd < 0 ? fd : SYS(dup3(fd, result_fd, O_CLOEXEC));
}

static int make_somehow(const struct order *order)
{
	int direct = make(order), status;
	if (direct != -EPERM)
		return direct;

	/* The child shares our descriptors, and puts the mount in place of this one. */
	AUTO_CLOSE int fd = SYS(open("/", O_PATH | O_CLOEXEC));
	pid_t child =
		fd < 0 ? fd : (pid_t)SYS(syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0));

	if (child == 0)
		_exit(make_in_namespace(order, fd) < 0);
	if (child < 0 || waitpid(child, &status, 0) < 0)
		return child < 0 ? child : negative_errno();
	return status == 0 ? take_fd(&fd) : -EPERM;
}

int private_tmpfs(uint64_t bytes)
{
	return make_somehow(&(struct order){ NULL, bytes });
}

int private_clone(const char *path, uint64_t attributes)
{
	return make_somehow(&(struct order){ path, attributes });
}
