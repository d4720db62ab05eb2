/*
 * What happens at a system call: it is rewritten, noted, judged and logged, in that order. A call
 * that is skipped, or whose result nobody needs, takes one stop. Others leave the task an errand.
 *
 * Each returns 0 or the negative errno of a ptrace request, and leaves the task stopped.
 */
#pragma once

#include "tracer/state.h"

/* At a seccomp stop, with `task->made` filled in. Sets `findings.killed_at` to end the jail. */
int call_enter(struct tracer *tracer, struct task *task);

/* At the exit stop. */
int call_exit(struct tracer *tracer, struct task *task, int64_t result);

/* Between the two, when the call has put a new program in place. */
void call_executed(struct tracer *tracer, struct task *task);

/* The task is gone, perhaps in the middle of a call. */
void call_abandon(struct tracer *tracer, struct task *task);
