/*
 * Holds a whole jail to its limits, and measures it. The supervisor makes every call:
 *
 *	limits_prepare	first of all, with the caller's own credentials and namespaces
 *	limits_attach	once init exists, and before it forks the program
 *	limits_check	whenever limits_fd is readable; on a breach the supervisor kills init
 *	limits_finish	once init is reaped
 *
 * A run that sets no limit and asks for no report gets two rlimits: no cgroup and no timer.
 *
 * The union server stays outside. Reclaim in the jail waits for it to write pages back, and a
 * started jail's server outlives the run. What it stores is bounded by caps.h instead.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "launcher/options.h"

struct limiter;

enum breach {
	BREACH_NONE,
	BREACH_TIMEOUT,
	BREACH_CPU_TIME,
	BREACH_MEMORY
};

struct usage {
	enum breach breach;
	/* Nanoseconds, from limits_attach. */
	uint64_t wall_time, cpu_time;
	uint64_t peak_memory_bytes;
	/* How each limit was held: "cgroup-v2", "cgroup-v1", "sampling" or "rlimit". NULL: unset.
	 */
	const char *cpu_means, *memory_means, *pids_means;
};

/*
 * `measure` asks for figures that cover every process, as a report needs. Where it makes a cgroup
 * it also forks a child that removes it, even if the supervisor is killed; a wait for any child
 * should ignore that one. Records the error.
 */
int limits_prepare(const struct limits *limits, bool measure, struct limiter **result);

/*
 * Starts the clock, and limits `init` and all that it will fork: also its number of processes by
 * default, and its core dumps. RLIMIT_NPROC counts by user namespace, so `init` must be in one that
 * holds no other process of ours, and must not run as the host's root. Records the error.
 */
int limits_attach(struct limiter *limiter, pid_t init);

/* For poll(2), or -1 when there is nothing to watch. */
int limits_fd(const struct limiter *limiter);

/*
 * An `enum breach`, or a negative errno with the error recorded; the jail must end on either.
 * Never blocks. Call it also just before killing init for any other reason: the kernel does not
 * account for the processes that die with a pid namespace.
 */
int limits_check(struct limiter *limiter);

/*
 * `reaped` is what wait4(2) gave for init. The breach may be one that limits_check never saw, as
 * when the kernel killed the jail for its memory.
 */
struct usage limits_finish(struct limiter *limiter, const struct rusage *reaped);

/* Removes the cgroup. NULL is fine. Only for the process that called limits_prepare. */
void limits_release(struct limiter *limiter);
