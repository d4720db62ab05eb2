/*
 * The system call side of a jail: its seccomp filter, and the ptrace loop behind it.
 *
 *	supervisor			the program's process
 *	tracer_new()
 *	(fork)				waits
 *	tracer_attach(pid)
 *	(lets it go on)			tracer_confine(), execve()
 *	tracer_run(), on the same thread
 *	tracer_findings(), tracer_free()
 *
 * Attaching and running are needed only when tracer_attaches(). They may have a thread of their
 * own: tracer_run() waits for that thread's tracees alone and reaps no child of another thread.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "tracer/rules.h"

enum log_format {
	LOG_TEXT,
	LOG_JSON
};

enum answer {
	ANSWER_ALLOW,
	ANSWER_DENY,
	ANSWER_ALWAYS,
	ANSWER_KILL
};

struct tracer_config {
	const struct call_rules *rules;
	/* Borrowed. Where traced calls are written. */
	int log_fd;
	enum log_format log_format;
	/* Note programs run, addresses tried and calls refused. */
	bool watch;
	/* Note only the calls refused. That takes no tracer unless a rule refuses something. */
	bool count_refusals;
	/* Note which calls were made. */
	bool learn;
	/* Changes of identity and of ownership succeed. */
	bool fake_root;
	/* Puts one escaped line to the user, for CALL_ASK rules. Called on the tracing thread. */
	enum answer (*ask)(void *context, const char *call);
	void *ask_context;
};

/* Distinct texts in the order first seen, unescaped. Bounded: `dropped` counts the rest. */
struct tally {
	struct tally_item {
		char *text;
		uint64_t count;
	} * items;
	size_t count;
	uint64_t dropped;
};

struct findings {
	struct tally programs, addresses;
	/* Names of the calls that a rule refused. */
	struct tally refused;
	/* Names of the calls made, when learning. */
	struct tally used;
	/* Whole sentences for the closing summary, such as why a debugger could not attach. */
	struct tally remarks;
	/* The call at which a rule or the user ended the jail, or NULL. */
	const char *killed_at;
};

struct tracer;

/* Prepares the filter, so that a bad rule fails before anything starts. Records the error. */
int tracer_new(const struct tracer_config *config, struct tracer **result);
void tracer_free(struct tracer *tracer);

/* A task has one tracer, so ours attaches only when an option needs it. */
bool tracer_attaches(const struct tracer *tracer);

/* Whether the rules will call `ask`. */
bool tracer_asks(const struct tracer *tracer);

/* `pid` is in the caller's pid namespace, and must not be the caller's own child. */
int tracer_attach(struct tracer *tracer, pid_t pid);

/*
 * The last step before execve: sets no_new_privs and loads the filter. Until an execve succeeds,
 * no rule touches execve, write or exit_group. Any other call may fail.
 */
int tracer_confine(const struct tracer *tracer);

/* Returns when no tracee is left. A kill rule kills them all. */
int tracer_run(struct tracer *tracer);

/* After the run, traced or not: adds a remark if this wait status may be the filter's doing. */
void tracer_note_end(struct tracer *tracer, int status);

const struct findings *tracer_findings(const struct tracer *tracer);
