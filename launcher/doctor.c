/*
 * `unionjail doctor`: try each thing that a jail needs, and say what to do about those that fail.
 * Each trial runs in a process of its own, since most of them cannot be undone.
 */
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/id_maps.h"
#include "common/mounts.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/limits/limits.h"
#include "launcher/remedies.h"

/* A trial returns 0, or a negative errno with the error recorded, or an exit status of its own. */
typedef int trial(void);

static int wait_for(pid_t child)
{
	int status;

	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		return fail(negative_errno(), "cannot run a process");
	return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
}

/* A child that fails says why. */
static int in_child(trial *attempt)
{
	fflush(stdout);

	pid_t child = fork();
	if (child != 0)
		return wait_for(child);

	int rc = dup2(STDOUT_FILENO, STDERR_FILENO) < 0 ? negative_errno() : attempt();
	if (rc < 0)
		error_print("FAILED", rc);
	fflush(stdout);
	_exit(rc < 0 ? STATUS_PARTIAL : rc);
}

static int try_fuse_device(void)
{
	AUTO_CLOSE int fd = SYS(open("/dev/fuse", O_RDWR | O_CLOEXEC));

	return fd < 0 ? remedy(NEED_FUSE_DEVICE, fail(fd, "cannot open /dev/fuse")) : 0;
}

static int try_user_namespace(void)
{
	int rc = unshare_as_self(0);

	return rc < 0 ? remedy(NEED_USER_NAMESPACE, fail(rc, "cannot make a user namespace")) : 0;
}

static int enter_namespaces(void)
{
	int rc = try_user_namespace();
	if (rc < 0)
		return rc;

	rc = SYS(unshare(CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS |
			 CLONE_NEWCGROUP));
	return rc < 0 ? remedy(NEED_MOUNTS, fail(rc, "cannot make the other namespaces")) : 0;
}

static int try_mounts(void)
{
	int rc = enter_namespaces();
	if (rc < 0)
		return rc;

	AUTO_CLOSE int upper = detached_tmpfs(0, 0);
	if (upper < 0)
		return remedy(NEED_MOUNTS, fail(upper, "cannot mount a tmpfs"));

	AUTO_CLOSE int fuse = SYS(fsopen("fuse", FSOPEN_CLOEXEC));
	return fuse < 0 ? remedy(NEED_MOUNTS, fail(fuse, "cannot mount FUSE")) : 0;
}

static int mount_proc(void)
{
	int rc = SYS(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL));

	return rc < 0 ? remedy(NEED_PROC, fail(rc, "cannot mount a new /proc")) : 0;
}

static int try_proc(void)
{
	int rc = enter_namespaces();

	return rc < 0 ? rc : in_child(mount_proc);
}

static int try_seccomp(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int rc = filter ? seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1) : -ENOSYS;

	if (rc == 0)
		rc = seccomp_load(filter);
	seccomp_release(filter);
	return rc < 0 ? remedy(NEED_SECCOMP, fail(rc, "cannot load a seccomp filter")) : 0;
}

/* Lends a child that does nothing to `use`, and ends it afterwards. */
static int with_idle_child(int (*use)(void *context, pid_t child), void *context)
{
	pid_t child = SYS(fork());

	if (child < 0)
		return fail(child, "cannot run a process");
	if (child == 0)
		_exit(pause());

	int rc = use(context, child);
	if (kill(child, SIGKILL) < 0 || wait_for(child) < 0)
		return fail(negative_errno(), "cannot end a process");
	return rc;
}

static int seize(void *context, pid_t child)
{
	(void)context;
	if (ptrace(PTRACE_SEIZE, child, NULL, PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP) == 0)
		return 0;
	return remedy(NEED_PTRACE, fail(negative_errno(), "cannot trace a process"));
}

static int try_ptrace(void)
{
	return with_idle_child(seize, NULL);
}

static int attach(void *limiter, pid_t child)
{
	return limits_attach(limiter, child);
}

static int try_limits(void)
{
	static const struct limits limits = { .memory_bytes = GIB, .cpu_time = SECOND, .pids = 64 };
	struct limiter *limiter;
	int rc = limits_prepare(&limits, true, &limiter);
	if (rc < 0)
		return rc;

	rc = with_idle_child(attach, limiter);

	struct usage usage = limits_finish(limiter, &(struct rusage){ 0 });
	limits_release(limiter);
	if (rc < 0)
		return rc;
	printf("--cpu-time by %s, --memory by %s, --pids by %s: ", usage.cpu_means,
	       usage.memory_means, usage.pids_means);
	return 0;
}

static int try_jail(void)
{
	char words[][16] = { "run", "--then=discard", "--chdir=/", "true" };
	char *argv[] = { words[0], words[1], words[2], words[3], NULL };

	return command_run((int)ARRAY_SIZE(words), argv);
}

static const struct {
	const char *subject;
	trial *attempt;
	/* It builds on the trial before it, and would only repeat that one's failure. */
	bool follows;
} trials[] = {
	{ "/dev/fuse", try_fuse_device, false },  { "user namespaces", try_user_namespace, false },
	{ "mounts", try_mounts, true },		  { "a new /proc", try_proc, true },
	{ "seccomp", try_seccomp, false },	  { "ptrace", try_ptrace, false },
	{ "cgroups, limits", try_limits, false },
};

static bool passes(const char *subject, trial *attempt, bool worth_trying)
{
	printf("%-17s", subject);
	if (!worth_trying) {
		puts("not tried");
		return false;
	}

	int rc = in_child(attempt);
	if (rc == 0)
		puts("ok");
	else if (rc < 0)
		error_print("FAILED", rc);
	else if (rc != STATUS_PARTIAL)
		printf("FAILED with status %d\n", rc);
	return rc == 0;
}

int command_doctor(int argc, char **argv)
{
	static const struct syntax syntax = {
		.operands = "",
		.purpose = "Try each thing that a jail needs, and print the remedy for any that "
			   "fails.",
	};
	struct arguments arguments;
	bool all = true, last = true;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);

	if (rc != 0)
		return rc < 0 ? rc : 0;
	/* If our caller ignores SIGCHLD, there would be no status to wait for. */
	if (signal(SIGCHLD, SIG_DFL) == SIG_ERR)
		return fail(negative_errno(), "cannot reset SIGCHLD");
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++) {
		last = passes(trials[i].subject, trials[i].attempt, last || !trials[i].follows);
		all &= last;
	}
	return passes("a whole jail", try_jail, all) ? EXIT_SUCCESS : STATUS_PARTIAL;
}
