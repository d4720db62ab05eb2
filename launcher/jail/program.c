#include "launcher/jail/program.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/commands.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/environment.h"
#include "launcher/jail/process.h"
#include "launcher/remedies.h"

struct program {
	const struct launch *launch;
	int terminal;
};

/* Init, in the same session, keeps the group from being orphaned, which would make it unstoppable.
 */
static int become_job(const struct program *program)
{
	int rc = SYS(setpgid(0, 0));

	if (rc == 0 && program->terminal >= 0 && program->launch->terminal.foreground)
		rc = SYS(tcsetpgrp(program->terminal, getpid()));
	return rc < 0 ? fail(rc, "cannot give the program a process group") : 0;
}

static int take_streams(const struct program *program)
{
	int rc = streams_install(&program->launch->streams, program->terminal);
	if (rc < 0)
		return rc;
	rc = process_keep_only(&program->launch->channel, 1);
	return rc < 0 ? fail(rc, "cannot close the inherited descriptors") : 0;
}

static int enter_directory(const struct program *program)
{
	const char *path = program->launch->plan->options.chdir;

	if (chdir(path) == 0)
		return 0;

	int rc = fail(negative_errno(), "cannot enter %s in the jail", path);
	error_hint("Choose another directory with --chdir.");
	return rc;
}

static int set_environment(const struct program *program)
{
	int rc = environment_apply(&program->launch->plan->options);

	return rc < 0 ? fail(rc, "cannot set the environment") : 0;
}

static int await_tracer(const struct program *program)
{
	AUTO_CLOSE int ours = -1, theirs = -1;

	if (!tracer_attaches(program->launch->tracer))
		return 0;

	/* Init made us non-dumpable, which refuses a tracer. Nothing untrusted runs here yet. */
	int rc = SYS(prctl(PR_SET_DUMPABLE, 1));
	if (rc == 0)
		rc = channel_pair(&ours, &theirs);
	if (rc == 0)
		rc = channel_pass(program->launch->channel, MESSAGE_TRACE_ME, theirs);
	if (rc < 0)
		return fail(rc, "cannot call for the tracer");
	close_fd(&theirs);
	return channel_expect(ours, "the tracer", MESSAGE_GO, &(struct message){ 0 });
}

static int restore_signals(const struct program *program)
{
	if ((program->launch->ignores_children && signal(SIGCHLD, SIG_IGN) == SIG_ERR) ||
	    sigprocmask(SIG_SETMASK, &program->launch->signal_mask, NULL) < 0)
		return fail(negative_errno(), "cannot restore the signal mask");
	return 0;
}

static int (*const steps[])(const struct program *program) = {
	become_job, take_streams, enter_directory, set_environment, await_tracer, restore_signals,
};

static bool is_runnable(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 && S_ISREG(file.st_mode) && (file.st_mode & 0111);
}

/* The search comes before the filter, so that a trace starts with one execve. NULL if it fails. */
static char *find_command(const char *name)
{
	if (strchr(name, '/'))
		return xstrdup(name);

	AUTO_FREE char *directories = xstrdup(getenv("PATH") ?: "");
	AUTO_FREE char *unrunnable = NULL;
	for (char *rest = directories, *directory; name[0] && (directory = strsep(&rest, ":"));) {
		AUTO_FREE char *path = path_join(directory[0] ? directory : ".", name);

		if (is_runnable(path))
			return take_pointer(&path);
		if (!unrunnable && access(path, F_OK) == 0)
			unrunnable = take_pointer(&path);
	}
	return take_pointer(&unrunnable);
}

static char *user_shell(void)
{
	const char *shell = getenv("SHELL");

	return xstrdup(shell && is_runnable(shell) ? shell : "/bin/sh");
}

/* Returns only on failure, with the exit status for it. */
static int execute(const struct launch *launch)
{
	char **command = launch->plan->options.command;
	char *shell_command[] = { NULL, NULL };

	if (!command || !command[0]) {
		shell_command[0] = user_shell();
		command = shell_command;
	}

	char *path = find_command(command[0]);
	if (!path)
		return refuse(STATUS_NOT_FOUND, "%s: command not found", command[0]);

	bool exists = access(path, F_OK) == 0;
	int rc = tracer_confine(launch->tracer);
	if (rc < 0) {
		(void)remedy(NEED_SECCOMP, rc);
		return STATUS_OWN_FAILURE;
	}
	/* Unlike execve, this hands a script without "#!" to the shell. */
	execvp(path, command);
	rc = fail(negative_errno(), "cannot run %s", path);
	if (rc == -ENOENT && exists)
		error_hint("The file exists, but its interpreter or dynamic loader does not.");
	return rc == -ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
}

void program_main(const struct launch *launch, int terminal)
{
	const struct program program = { launch, terminal };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < ARRAY_SIZE(steps); i++)
		rc = steps[i](&program);

	int status = rc < 0 ? STATUS_OWN_FAILURE : execute(launch);
	error_save(&launch->failure->error);
	launch->failure->status = status;
	_exit(status);
}
