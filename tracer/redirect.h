/*
 * --redirect. A path argument matches by its text, made absolute: OLD itself, or anything below
 * it. Symbolic links are not followed, so this is a convenience and no containment.
 */
#pragma once

#include "tracer/memory.h"
#include "tracer/ruleset.h"
#include "tracer/task.h"

/* The rules' redirections, with absolute paths. */
struct redirects {
	struct redirection *items;
	size_t count;
};

/* Relative paths in the rules start from the working directory of `tid`. */
void redirects_anchor(struct redirects *redirects, const struct call_rules *rules, pid_t tid);
void redirects_release(struct redirects *redirects);

/*
 * Points the matching paths of `task->call` at their replacements, in a slot that the task takes.
 * -EAGAIN when no slot is free. Any other error is the one that the call should fail with.
 */
int redirect_paths(const struct redirects *redirects, struct memory *memory, struct task *task);
