/* Making and ending the processes of a jail. */
#pragma once

#include <signal.h>
#include <stddef.h>
#include <sys/resource.h>
#include <sys/types.h>

/* fork(2) with CLONE_* `flags`, for a caller with one thread. The child must end with _exit. */
pid_t process_spawn(unsigned long flags);

/* The same, and each side finds its end of a new channel in `*channel`. Records the error. */
pid_t process_spawn_with_channel(unsigned long flags, int *channel);

/*
 * Be killed when the parent ends. A change of ids cancels this. `channel` leads to the parent, and
 * tells whether it has ended already.
 */
int process_follow_parent(int channel);

sigset_t process_signal_set(const int *signals, size_t count);

/* Close each descriptor above 2 that is not listed. Negative entries are skipped. */
int process_keep_only(const int *fds, size_t count);

/* Point the standard streams at /dev/null. */
int process_leave_streams(void);

/* Wait for a child to end, and set `*pid` to 0. A `*pid` that names none is fine. */
void process_reap(pid_t *pid, struct rusage *usage);

/* Kill it first. For AUTO(process_end). */
void process_end(pid_t *pid);
