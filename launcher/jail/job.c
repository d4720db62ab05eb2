#include "launcher/jail/job.h"

#include <sys/signalfd.h>

#include "common/error.h"
#include "common/scope.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/process.h"

static const int caught[] = { SIGHUP,	 SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
			      SIGUSR2,	 SIGALRM, SIGABRT,  SIGPWR,  SIGURG,
			      SIGVTALRM, SIGPROF, SIGWINCH, SIGTSTP, SIGCONT };

/* Raised by our own reads and writes, whose results say the same. They stay blocked for good. */
static const int side_effects[] = { SIGPIPE, SIGIO, SIGXFSZ };

int job_catch_signals(struct job *job)
{
	sigset_t set = process_signal_set(side_effects, ARRAY_SIZE(side_effects));

	sigprocmask(SIG_BLOCK, &set, NULL);
	set = process_signal_set(caught, ARRAY_SIZE(caught));
	for (int signal = SIGRTMIN; signal <= SIGRTMAX; signal++)
		sigaddset(&set, signal);
	job->signals = SYS(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
	if (job->signals < 0)
		return fail(job->signals, "cannot catch signals");
	sigprocmask(SIG_BLOCK, &set, &job->usual_mask);
	return 0;
}

/* If init is gone, the supervisor hears of it on the same channel. */
static void tell_init(const struct job *job, enum message_kind kind, int value)
{
	(void)channel_tell(job->init_channel, kind, value);
}

static void resume(struct job *job)
{
	job->program_stopped = job->suspend_asked = false;
	/* In this order, so that the first key that we pass on finds the program in the foreground.
	 */
	tell_init(job, MESSAGE_RESUME, terminal_is_ours(job->terminal));
	terminal_resume(job->terminal);
}

/* A key that the real terminal never acted on would have stopped our whole process group. */
static void suspend(struct job *job, bool whole_group)
{
	const sigset_t stop = process_signal_set(&(int){ SIGTSTP }, 1);
	const sigset_t going_on = process_signal_set(&(int){ SIGCONT }, 1);

	terminal_release(job->terminal);
	kill(whole_group ? 0 : getpid(), SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	/* There is no SIGCONT if we did not stop, as in an orphaned group, so we do not rely on it.
	 */
	(void)sigtimedwait(&going_on, NULL, &(struct timespec){ 0 });
	resume(job);
}

void job_program_stopped(struct job *job, int signal)
{
	bool typed = terminal_suspend_typed(job->terminal);

	job->program_stopped = true;
	if ((signal == SIGTTIN || signal == SIGTTOU) &&
	    terminal_demand(job->terminal, !job->limited))
		resume(job);
	else if (job->suspend_asked)
		suspend(job, false);
	else if (typed || (terminal_is_ours(job->terminal) && !job->limited))
		suspend(job, true);
}

void job_forward_signal(struct job *job)
{
	struct signalfd_siginfo received;

	if (read(job->signals, &received, sizeof(received)) < 0)
		return;

	int signal = (int)received.ssi_signo;
	if (signal == SIGCONT) {
		resume(job);
	} else if (signal == SIGTSTP && job->program_stopped) {
		suspend(job, false);
	} else if (signal == SIGWINCH && job->terminal) {
		terminal_resize(job->terminal);
	} else {
		/* A terminal signals a whole job, and kill(1) one process. */
		bool to_job = received.ssi_code == SI_KERNEL || signal == SIGTSTP;

		job->suspend_asked |= signal == SIGTSTP;
		tell_init(job, to_job ? MESSAGE_SIGNAL_GROUP : MESSAGE_SIGNAL_PROGRAM, signal);
	}
	if (signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM) {
		job->ending_signal = signal;
		asker_withdraw(job->asker, false);
	}
}

void job_release(struct job *job)
{
	struct signalfd_siginfo late;

	if (job->signals < 0)
		return;
	/* These were meant for the program. */
	while (read(job->signals, &late, sizeof(late)) > 0)
		continue;
	close_fd(&job->signals);
	sigprocmask(SIG_SETMASK, &job->usual_mask, NULL);
}
