/* The unionfuse program: mount a union, and serve it until it is unmounted. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "common/error.h"
#include "common/scope.h"
#include "unionfuse/program/layout.h"
#include "unionfuse/server.h"

/* A session that only mounts and unmounts, which libfuse does through fusermount3 if it must. */
static int mount_union(struct arguments *arguments, const struct layout *layout,
		       struct fuse_session **session)
{
	static const struct fuse_lowlevel_ops none;
	struct fuse_args args = FUSE_ARGS_INIT(0, NULL);
	/* The kernel checks permissions only if asked, and we never see an open. */
	int rc = fuse_opt_insert_arg(&arguments->libfuse, 1,
				     "-odefault_permissions,fsname=unionfuse,subtype=unionfuse");

	if (rc == 0 && layout->upper_fd < 0)
		rc = fuse_opt_add_arg(&arguments->libfuse, "-oro");
	for (int i = 0; rc == 0 && i < arguments->libfuse.argc; i++)
		rc = fuse_opt_add_arg(&args, arguments->libfuse.argv[i]);
	*session = rc == 0 ? fuse_session_new(&args, &none, sizeof(none), NULL) : NULL;
	fuse_opt_free_args(&args);
	if (!*session)
		return refuse(-EINVAL, "libfuse does not accept the options");
	if (fuse_session_mount(*session, layout->mountpoint.path) < 0)
		return refuse(-EIO, "cannot mount on %s", arguments->mountpoint);
	return 0;
}

static int open_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	if (sigprocmask(SIG_BLOCK, &signals, NULL) < 0)
		return negative_errno();
	return SYS(signalfd(-1, &signals, SFD_CLOEXEC));
}

/* Returns 1 if a signal ended it, while files may still be open. */
static int serve(const struct arguments *arguments, struct unionfs *fs, int fuse_fd)
{
	AUTO_CLOSE int signals = open_signals();
	const struct server_config config = {
		.fuse_fd = signals < 0 ? signals : SYS(fcntl(fuse_fd, F_DUPFD_CLOEXEC, 0)),
		.libfuse_args = &arguments->libfuse,
	};
	struct server *server;
	int rc = config.fuse_fd < 0 ? config.fuse_fd : server_start(fs, &config, &server);
	if (rc < 0)
		return rc;

	struct pollfd fds[] = { { server_ended_fd(server), POLLIN, 0 }, { signals, POLLIN, 0 } };
	if (TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1)) < 0 || !fds[0].revents)
		return 1;
	return server_finish(server);
}

static int run(struct arguments *arguments)
{
	AUTO(layout_close) struct layout layout;
	struct fuse_session *session = NULL;
	int rc = layout_open(arguments, &layout);

	if (rc == 0)
		rc = mount_union(arguments, &layout, &session);
	if (rc == 0 && fuse_daemonize(arguments->foreground) < 0)
		rc = refuse(-EIO, "cannot go into the background");
	if (rc == 0) {
		server_prepare_process();
		rc = serve(arguments, layout.fs, fuse_session_fd(session));
	}
	if (session) {
		fuse_session_unmount(session);
		fuse_session_destroy(session);
	}
	/* The server's threads still run, and the upper layer is whole at any moment. */
	if (rc == 1)
		_exit(EXIT_SUCCESS);
	return rc;
}

int main(int argc, char **argv)
{
	AUTO(mount_arguments_release) struct arguments arguments;
	int rc = mount_arguments_parse(argc, argv, &arguments);

	if (rc == 0)
		rc = run(&arguments);
	if (rc < 0)
		error_print("unionfuse", rc);
	return rc < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
