/* The ptrace loop: wait for a stop, classify it, handle it, resume the task. */
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"
#include "tracer/calls.h"
#include "tracer/tally.h"
#include "tracer/vdso.h"
#include "tracer/wait.h"

enum {
	/* What PTRACE_O_TRACESYSGOOD makes of SIGTRAP at an exit stop. */
	SYSCALL_TRAP = SIGTRAP | 0x80,
	/* The kernel reports the newest ready task, so busy new ones would starve the old. */
	STOPS_BETWEEN_TURNS = 2,
};

static int request(enum __ptrace_request what, pid_t tid, uintptr_t address, uintptr_t data)
{
	long rc = SYS(ptrace(what, tid, address, data));

	return rc < 0 ? (int)rc : 0;
}

int tracer_attach(struct tracer *tracer, pid_t pid)
{
	int rc = request(PTRACE_SEIZE, pid, 0,
			 PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK |
				 PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
				 PTRACE_O_EXITKILL);

	if (rc < 0) {
		error_record(-rc, "cannot trace the program");
		error_hint(
			"Is a debugger following unionjail? `unionjail doctor` checks the rest.");
		return rc;
	}
	tasks_add(&tracer->tasks, pid, NULL);
	return 0;
}

static int resume(const struct task *task, int signal)
{
	return request(task->errands ? PTRACE_SYSCALL : PTRACE_CONT, task->tid, 0,
		       (uintptr_t)signal);
}

static int describe_stop(pid_t tid, struct __ptrace_syscall_info *info)
{
	return request(PTRACE_GET_SYSCALL_INFO, tid, sizeof(*info), (uintptr_t)info);
}

static int on_syscall(struct tracer *tracer, struct task *task)
{
	struct __ptrace_syscall_info info = { 0 };
	int rc = describe_stop(task->tid, &info);

	if (rc < 0)
		return rc;
	if (info.op == PTRACE_SYSCALL_INFO_EXIT)
		return call_exit(tracer, task, info.exit.rval);
	/* The stop has changed since it was reported: another thread's execve took this id. */
	if (info.op == PTRACE_SYSCALL_INFO_NONE)
		return -ESRCH;
	/* We never ask for entry stops. The errand is that of an earlier task with this id. */
	if (info.op == PTRACE_SYSCALL_INFO_ENTRY) {
		call_abandon(tracer, task);
		return 0;
	}

	/* The filter kills other ABIs. We ignore its return data, which a later filter can set. */
	task->made.number = (int)info.seccomp.nr;
	task->made.syscall = syscall_by_number(task->made.number);
	memcpy(task->made.args, info.seccomp.args, sizeof(task->made.args));
	return call_enter(tracer, task);
}

static void forget(struct tracer *tracer, struct task *task)
{
	call_abandon(tracer, task);
	tasks_remove(&tracer->tasks, task);
}

static pid_t event_task(pid_t tid)
{
	unsigned long other;
	int rc = request(PTRACE_GETEVENTMSG, tid, 0, (uintptr_t)&other);

	return rc < 0 ? rc : (pid_t)other;
}

static int hide_vdso(struct memory *memory)
{
	struct __ptrace_syscall_info info = { 0 };
	int rc = describe_stop(memory->tid, &info);

	if (rc == 0)
		vdso_hide(memory, info.stack_pointer);
	return rc;
}

/* A thread that executes takes the id of its process's first thread, which reports no end. */
static int on_exec(struct tracer *tracer, struct task **task)
{
	pid_t tid = (*task)->tid, former = event_task(tid);

	if (former < 0)
		return former;

	struct task *caller = tasks_find(&tracer->tasks, former);
	if (caller && caller != *task) {
		forget(tracer, *task);
		tasks_rename(&tracer->tasks, caller, tid);
		*task = caller;
	}
	call_executed(tracer, *task);
	return tracer->config.rules->hides_vdso ? hide_vdso(&tracer->memory) : 0;
}

static bool tasks_inherit(const struct tracer *tracer)
{
	return tracer->config.fake_root || has_rule(tracer->config.rules, CALL_REDIRECT);
}

/* The child's own first stop may have come before this event, and even its end. */
static int on_birth(struct tracer *tracer, const struct task *creator)
{
	if (!tasks_inherit(tracer))
		return 0;

	pid_t child = event_task(creator->tid);
	if (child < 0)
		return child;
	if (!tasks_find(&tracer->tasks, child) && wait_is_possible(child))
		tasks_add(&tracer->tasks, child, creator);
	return 0;
}

/* Its creator's event is yet to come, and never will if the creator is killed first. */
static struct task *adopt(struct tracer *tracer, pid_t tid)
{
	pid_t elder = tasks_inherit(tracer) ? proc_task_ids(tid).elder : 0;

	return tasks_add(&tracer->tasks, tid, tasks_find(&tracer->tasks, elder));
}

static int on_stop(struct tracer *tracer, struct task *task, int status)
{
	int event = status >> 16, signal = WSTOPSIG(status), rc = 0;

	if (event == PTRACE_EVENT_SECCOMP || signal == SYSCALL_TRAP)
		rc = on_syscall(tracer, task);
	else if (event == 0)
		return resume(task, signal);
	else if (event == PTRACE_EVENT_EXEC)
		rc = on_exec(tracer, &task);
	else if (event != PTRACE_EVENT_STOP)
		rc = on_birth(tracer, task);
	else if (signal != SIGTRAP)
		/* A group stop. To resume the task would cancel it. */
		return request(PTRACE_LISTEN, task->tid, 0, 0);
	return rc < 0 || tracer->findings.killed_at ? rc : resume(task, 0);
}

/* Oldest first, so that no parent lives to act on its child's death. */
static void kill_all(const struct tracer *tracer)
{
	/* A thread that is killed inside execve gives up its id unannounced, to anyone at all. */
	for (const struct task *task = tracer->tasks.table; task; task = task->hh.next)
		if (wait_is_possible(task->tid))
			kill(task->tid, SIGKILL);
}

static int handle(struct tracer *tracer, pid_t tid, int status)
{
	struct task *task = tasks_find(&tracer->tasks, tid);

	memory_select(&tracer->memory, tid);
	if (!WIFSTOPPED(status)) {
		tracer_note_end(tracer, status);
		if (task)
			forget(tracer, task);
		return 0;
	}
	/* One that was being born as the others were killed. */
	if (tracer->findings.killed_at)
		return SYS(kill(tid, SIGKILL));

	int rc = on_stop(tracer, task ? task : adopt(tracer, tid), status);
	if (tracer->findings.killed_at)
		kill_all(tracer);
	return rc;
}

static pid_t next_stop(struct tracer *tracer, struct waiter *waiter, uint64_t stops, int *status)
{
	const struct task *task =
		stops % STOPS_BETWEEN_TURNS ? NULL : tasks_next_in_turn(&tracer->tasks);

	return task && wait_is_over(task->tid, status) ? task->tid : wait_for_any(waiter, status);
}

static void flush_log(void *log)
{
	log_flush(log);
}

int tracer_run(struct tracer *tracer)
{
	struct waiter waiter = { .before_sleep = flush_log, .context = &tracer->log };
	int rc = 0, status;

	log_open(&tracer->log, tracer->config.log_fd);
	/* ESRCH needs no answer: the task was killed, and its end will be reported. */
	for (uint64_t stops = 0; rc == 0 || rc == -ESRCH; stops++) {
		pid_t tid = next_stop(tracer, &waiter, stops, &status);

		rc = tid < 0 ? tid : handle(tracer, tid, status);
	}
	log_flush(&tracer->log);
	if (tracer->log.error) {
		AUTO_FREE char *remark =
			xformat("The trace is incomplete: %s.", strerror(-tracer->log.error));

		tally_add(&tracer->findings.remarks, remark);
	}
	if (rc == -ECHILD)
		return 0;
	kill_all(tracer);
	return fail(rc, "lost control of the traced program");
}
