/* Waiting for the next stop. Most of what a stop costs is waking the other side up. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct waiter {
	/* Called when no stop is at hand, before the wait blocks. */
	void (*before_sleep)(void *context);
	void *context;
	/* The last stop came so soon that the next may too. */
	bool polls;
};

/* The task that stopped or ended, or -ECHILD when the calling thread has no tracee left. */
pid_t wait_for_any(struct waiter *waiter, int *status);

/* Whether this task has stopped or ended. Never blocks. */
bool wait_is_over(pid_t tid, int *status);

/* Whether `tid` is a tracee whose end has not been waited for. */
bool wait_is_possible(pid_t tid);
