#include "launcher/jail/supervisor.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#include "common/scope.h"
#include "launcher/commands.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/confine.h"
#include "launcher/jail/entry.h"
#include "launcher/jail/job.h"
#include "launcher/jail/process.h"

enum {
	/* For killed processes to write their last pages back, unless the base hangs. */
	GRACE_MILLISECONDS = 2000
};

struct supervisor {
	const struct run *run;
	struct launch launch;
	struct job job;
	pid_t init;
	int channel;
	/* From init, once the jail is built. */
	struct message ready;
	bool finished;
	int wait_status;
};

static int prepare(struct supervisor *supervisor)
{
	struct launch *launch = &supervisor->launch;
	int rc = streams_prepare(&launch->plan->identity, &launch->streams);

	if (rc == 0)
		rc = grafts_prepare(launch->plan, &launch->grafts);
	if (rc == 0)
		rc = channel_pair(&supervisor->channel, &launch->channel);
	if (rc < 0)
		return rc;

	void *shared = mmap(NULL, sizeof(*launch->failure), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED)
		return fail(negative_errno(), "cannot map shared memory");
	launch->failure = shared;
	sigprocmask(SIG_BLOCK, NULL, &launch->signal_mask);

	supervisor->job.init_channel = supervisor->channel;
	supervisor->job.terminal = terminal_new(&launch->streams, &launch->terminal);
	supervisor->job.asker->terminal = supervisor->job.terminal;
	launch->has_terminal = supervisor->job.terminal != NULL;
	return 0;
}

static int start(struct supervisor *supervisor)
{
	AUTO(process_end) pid_t helper = 0;

	supervisor->init = entry_spawn_init(&supervisor->launch, supervisor->run->serving,
					    supervisor->channel, &helper);
	close_fd(&supervisor->launch.channel);

	int rc = supervisor->init < 0 ? supervisor->init : job_catch_signals(&supervisor->job);
	if (rc == 0)
		rc = limits_attach(supervisor->run->limiter, supervisor->init);
	if (rc < 0)
		return rc;
	/* An init that has failed already says why. */
	(void)channel_tell(supervisor->channel, MESSAGE_GO, 0);
	return streams_start(&supervisor->launch.streams);
}

static int hear_init(struct supervisor *supervisor)
{
	AUTO(message_release) struct message message;
	int rc = channel_receive(supervisor->channel, "the jail's init", &message);

	if (rc < 0)
		return rc;
	switch (message.kind) {
	case MESSAGE_READY:
		supervisor->ready = message;
		message.fd_count = 0;
		return terminal_start(supervisor->job.terminal,
				      take_fd(&supervisor->ready.fds[READY_TERMINAL_MASTER]));
	case MESSAGE_TRACE_ME:
		return tracing_start(supervisor->run->tracing, message.sender,
				     take_fd(&message.fds[0]));
	case MESSAGE_STOPPED:
		job_program_stopped(&supervisor->job, message.value);
		return 0;
	default:
		supervisor->finished = true;
		supervisor->wait_status = message.value;
		return 0;
	}
}

/* Returns 1 when the jail is to be ended, though nothing has failed. */
static int hear_signal(struct supervisor *supervisor)
{
	job_forward_signal(&supervisor->job);
	/* With no program yet, there is nobody to handle it, and the base may be hanging. */
	if (!supervisor->job.ending_signal || supervisor->ready.kind == MESSAGE_READY)
		return 0;
	supervisor->wait_status = W_EXITCODE(0, supervisor->job.ending_signal);
	return 1;
}

static int watch(struct supervisor *supervisor)
{
	const struct run *run = supervisor->run;
	/* A failure of init's may be the echo of the server's, so that is polled last and heard
	 * first. */
	struct pollfd watched[] = { { supervisor->job.signals, POLLIN, 0 },
				    { limits_fd(run->limiter), POLLIN, 0 },
				    { supervisor->channel, POLLIN, 0 },
				    { run->serving->channel, POLLIN, 0 } };
	int rc = 0;

	while (rc == 0 && !supervisor->finished) {
		if (TEMP_FAILURE_RETRY(poll(watched, ARRAY_SIZE(watched), -1)) < 0)
			return fail(negative_errno(), "cannot wait for the jail");
		if (watched[3].revents)
			rc = serving_hear(run->serving);
		else if (watched[1].revents)
			rc = limits_check(run->limiter);
		if (rc == 0 && watched[2].revents)
			rc = hear_init(supervisor);
		else if (rc == 0 && watched[0].revents)
			rc = hear_signal(supervisor);
	}
	if (rc == 0 && run->serving->upper_fd < 0)
		rc = serving_hear(run->serving);
	return rc < 0 ? rc : 0;
}

static void kill_jail(struct supervisor *supervisor)
{
	AUTO_CLOSE int handle = pidfd_open(supervisor->init, 0);

	(void)limits_check(supervisor->run->limiter);
	kill(supervisor->init, SIGKILL);
	asker_withdraw(supervisor->job.asker, true);
	(void)poll(&(struct pollfd){ handle, POLLIN, 0 }, 1, GRACE_MILLISECONDS);
}

/* The two processes tear their mounts down side by side. */
static void end_processes(struct supervisor *supervisor, struct outcome *outcome)
{
	struct serving *serving = supervisor->run->serving;
	struct rusage reaped = { 0 };

	if (supervisor->init <= 0)
		return;
	if (!supervisor->finished)
		kill_jail(supervisor);
	if (serving->pid > 0)
		kill(serving->pid, SIGKILL);
	if (supervisor->ready.kind == MESSAGE_READY)
		outcome->network_tried = traffic_was_tried(&supervisor->ready.fds[READY_COUNTERS]);
	process_reap(&supervisor->init, &reaped);
	outcome->usage = limits_finish(supervisor->run->limiter, &reaped);
	process_reap(&serving->pid, NULL);
}

static int check_launch(const struct launch_failure *failure)
{
	if (!failure || failure->status == 0)
		return 0;
	error_restore(&failure->error);
	if (failure->status == STATUS_OWN_FAILURE)
		return -ECANCELED;
	error_print("unionjail", -ENOEXEC);
	return 0;
}

/* Winds everything up whatever `rc` is, and returns the first failure. */
static int finish(struct supervisor *supervisor, int rc, struct outcome *outcome)
{
	struct launch *launch = &supervisor->launch;
	struct error_text first;

	error_save(&first);
	end_processes(supervisor, outcome);
	outcome->wait_status = supervisor->wait_status;
	/* At its memory limit, the kernel may pick init to kill. */
	if (rc == -EPIPE && outcome->usage.breach == BREACH_MEMORY)
		rc = 0;

	int traced = tracing_finish(supervisor->run->tracing);
	if (rc == 0)
		error_save(&first);
	rc = rc ?: traced;

	terminal_finish(supervisor->job.terminal);
	job_release(&supervisor->job);
	close_fd(&supervisor->channel);

	bool hurried = !supervisor->finished ||
		       (supervisor->job.ending_signal && WIFSIGNALED(supervisor->wait_status));
	int relayed = streams_finish(&launch->streams, !hurried);
	if (rc < 0)
		error_restore(&first);
	return rc ?: relayed ?: check_launch(launch->failure);
}

int supervise(const struct run *run, struct outcome *outcome)
{
	struct supervisor supervisor = {
		.run = run,
		.launch = { .plan = run->plan,
			    .tracer = run->tracing->tracer,
			    .ignores_children = run->ignores_children,
			    .channel = -1 },
		.job = { .asker = &run->tracing->asker,
			 .limited = limits_fd(run->limiter) >= 0,
			 .signals = -1 },
		.channel = -1,
		.wait_status = W_EXITCODE(0, SIGKILL),
	};
	int rc = prepare(&supervisor);

	if (rc == 0)
		rc = start(&supervisor);
	if (rc == 0)
		rc = watch(&supervisor);
	rc = finish(&supervisor, rc, outcome);

	close_fd(&supervisor.launch.channel);
	message_release(&supervisor.ready);
	grafts_release(&supervisor.launch.grafts);
	if (supervisor.launch.failure)
		munmap(supervisor.launch.failure, sizeof(*supervisor.launch.failure));
	return rc;
}
