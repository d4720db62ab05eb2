#include "unionfuse/server.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"
#include "unionfuse/fuse/crew.h"
#include "unionfuse/fuse/operations.h"
#include "unionfuse/fuse/wire.h"
#include "unionfuse/handle.h"

struct server {
	struct mount mount;
	struct crew *crew;
	int ended_fd;
};

/* libfuse insists on having one, though the crew does its own reading. */
static ssize_t wire_receive(int fd, void *buffer, size_t size, void *unused)
{
	(void)unused;
	return read(fd, buffer, size);
}

static ssize_t wire_splice(int from, off_t *from_offset, int to, off_t *to_offset, size_t length,
			   unsigned flags, void *unused)
{
	(void)unused;
	return splice(from, from_offset, to, to_offset, length, flags);
}

static int open_session(struct mount *mount, const struct server_config *config)
{
	static const struct fuse_custom_io io = { .read = wire_receive,
						  .writev = wire_send,
						  .splice_send = wire_splice };
	const struct fuse_args *given = config->libfuse_args;
	struct fuse_args args = FUSE_ARGS_INIT(0, NULL);
	AUTO_CLOSE int fd = config->fuse_fd;
	int rc = fuse_opt_add_arg(&args, "unionfuse");

	for (int i = 1; rc == 0 && given && i < given->argc; i++)
		rc = fuse_opt_add_arg(&args, given->argv[i]);
	if (rc == 0)
		mount->session =
			fuse_session_new(&args, &union_operations, sizeof(union_operations), mount);
	fuse_opt_free_args(&args);
	return mount->session ? fuse_session_custom_io(mount->session, &io, take_fd(&fd)) : -EINVAL;
}

static int start_threads(struct server *server)
{
	struct cache_hooks hooks = kernel_cache_hooks(&server->mount);
	sigset_t all, before;

	sigfillset(&all);
	if (pthread_sigmask(SIG_SETMASK, &all, &before) != 0)
		return -EINVAL;

	int rc = union_watch(server->mount.fs, &hooks);
	if (rc == 0) {
		rc = crew_start(server->mount.session, server->ended_fd, &server->crew);
		if (rc < 0)
			union_unwatch(server->mount.fs);
	}
	(void)pthread_sigmask(SIG_SETMASK, &before, NULL);
	return rc;
}

static void server_free(struct server *server)
{
	if (server->mount.session)
		fuse_session_destroy(server->mount.session);
	close_fd(&server->ended_fd);
	free(server);
}

void server_prepare_process(void)
{
	umask(0);
	/* The lead passes between threads, and each must be able to reuse what another frees. */
	(void)mallopt(M_ARENA_MAX, 1);
	/* Most requests touch one page of a thread's buffer, which must not cost 2 MiB. */
	(void)prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	/* Again, since a fork has shrunk the table. */
	handles_prepare();
}

int server_start(struct unionfs *fs, const struct server_config *config, struct server **result)
{
	struct server *server = xalloc(sizeof(*server));

	server->mount = (struct mount){ .fs = fs, .superuser = config->superuser };
	server->ended_fd = SYS(eventfd(0, EFD_CLOEXEC));

	int rc = open_session(&server->mount, config);
	if (rc == 0)
		rc = server->ended_fd < 0 ? server->ended_fd : start_threads(server);
	if (rc < 0) {
		server_free(server);
		return fail(rc, "cannot start the filesystem server");
	}
	*result = server;
	return 0;
}

int server_ended_fd(const struct server *server)
{
	return server->ended_fd;
}

int server_finish(struct server *server)
{
	int rc = crew_finish(server->crew);

	union_unwatch(server->mount.fs);
	server_free(server);
	return rc < 0 ? fail(rc, "cannot read requests from the kernel") : 0;
}
