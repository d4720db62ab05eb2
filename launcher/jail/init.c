#include "launcher/jail/init.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "common/scope.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/confine.h"
#include "launcher/jail/process.h"
#include "launcher/jail/program.h"

enum {
	INIT_PID = 1
};

struct init {
	int channel, signals, terminal;
	pid_t program;
	/* The job that has the terminal, or that would if init did not keep it from all of them. */
	pid_t job;
};

static pid_t current_job(struct init *init)
{
	pid_t foreground = init->terminal < 0 ? 0 : tcgetpgrp(init->terminal);

	if (foreground > INIT_PID)
		init->job = foreground;
	if (kill(-init->job, 0) < 0)
		init->job = init->program;
	return init->job;
}

/* While init is in the foreground, a job that wants the terminal stops, and we hear of it. */
static void resume(struct init *init, bool foreground)
{
	pid_t job = current_job(init);

	if (init->terminal >= 0)
		(void)tcsetpgrp(init->terminal, foreground ? job : INIT_PID);
	kill(-job, SIGCONT);
	if (getpgid(init->program) != job)
		kill(init->program, SIGCONT);
}

static int obey(struct init *init)
{
	struct message order;
	int rc = channel_receive(init->channel, "the supervisor", &order);

	if (rc < 0)
		return rc;
	/* A signal that finds nobody needs no answer. */
	if (order.kind == MESSAGE_SIGNAL_PROGRAM)
		kill(init->program, order.value);
	else if (order.kind == MESSAGE_SIGNAL_GROUP)
		kill(-current_job(init), order.value);
	else if (order.kind == MESSAGE_RESUME)
		resume(init, order.value);
	return 0;
}

/* Reaping each process, rather than leaving that to the kernel, brings its usage into ours. */
static int finish(const struct init *init, int status)
{
	kill(-1, SIGKILL);
	while (waitpid(-1, NULL, __WALL) > 0)
		continue;
	return channel_tell(init->channel, MESSAGE_FINISHED, status) ?: 1;
}

/* Returns 1 when the program has ended. */
static int reap(const struct init *init)
{
	int status, rc = 0;

	for (pid_t pid;
	     rc == 0 && (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0;) {
		if (pid == init->program && WIFSTOPPED(status))
			rc = channel_tell(init->channel, MESSAGE_STOPPED, WSTOPSIG(status));
		else if (pid == init->program)
			rc = finish(init, status);
	}
	return rc;
}

static int take_signal(struct init *init)
{
	struct signalfd_siginfo signal;

	if (read(init->signals, &signal, sizeof(signal)) < 0)
		return negative_errno();
	if (signal.ssi_signo == SIGCHLD)
		return reap(init);
	/* The terminal sent it while we were in the foreground, and meant the job. */
	if (signal.ssi_code == SI_KERNEL)
		kill(-current_job(init), (int)signal.ssi_signo);
	return 0;
}

static int serve(struct init *init)
{
	const int kept[] = { init->channel, init->signals, init->terminal };
	struct pollfd watched[] = { { init->channel, POLLIN, 0 }, { init->signals, POLLIN, 0 } };
	int rc = process_keep_only(kept, ARRAY_SIZE(kept));

	if (rc == 0)
		rc = process_leave_streams();
	while (rc == 0) {
		if (TEMP_FAILURE_RETRY(poll(watched, ARRAY_SIZE(watched), -1)) < 0)
			rc = negative_errno();
		else
			rc = watched[0].revents ? obey(init) : take_signal(init);
	}
	return rc < 0 ? fail(rc, "the jail's init cannot go on") : 0;
}

/* Blocked, SIGTTOU lets init and the program's process hand the terminal over. */
static int watch_signals(void)
{
	static const int watched[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTSTP, SIGWINCH };
	sigset_t signals = process_signal_set(watched, ARRAY_SIZE(watched));
	int fd = SYS(signalfd(-1, &signals, SFD_CLOEXEC));

	sigaddset(&signals, SIGTTOU);
	return sigprocmask(SIG_BLOCK, &signals, NULL) < 0 ? negative_errno() : fd;
}

static int run(const struct launch *launch)
{
	struct init init = { .channel = launch->channel };
	int rc = confine_init(launch, &init.terminal);

	if (rc < 0)
		return rc;
	init.signals = watch_signals();
	init.program = init.signals < 0 ? init.signals : process_spawn(0);
	if (init.program < 0)
		return fail(init.program, "cannot start the program's process");
	if (init.program == 0)
		program_main(launch, init.terminal);
	/* The child does this too, and whichever comes first makes the group that we signal. */
	(void)setpgid(init.program, 0);
	init.job = init.program;
	return serve(&init);
}

void init_main(const struct launch *launch)
{
	int rc = run(launch);

	if (rc < 0)
		channel_fail(launch->channel, rc);
	_exit(rc < 0);
}
