/* The processes below a jail's init, and the CPU time that they have used, as /proc shows them. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct resident {
	/* A thread that is alive, since /proc shows no memory for a leader that has exited. */
	pid_t thread;
	/* The same of the parent. */
	pid_t parent_thread;
};

/* Starts zeroed but for the first two fields. */
struct census {
	int proc_fd;
	pid_t init;

	/* Init first, and parents before their children. */
	struct resident *residents;
	size_t count;
	/* Of every process so far, in nanoseconds. It may lag, but it counts nothing twice. */
	uint64_t cpu_time;

	struct known_process *known;
	uint64_t cpu_time_of_known;
};

/* Whether this /proc can show a process's children. Records the error. */
int census_possible(int proc_fd);

/* Count again. A process that comes or goes meanwhile may be missed until the next time. */
void census_take(struct census *census);
void census_release(struct census *census);

/* The text of /proc/PID/NAME for the caller to free, or NULL. */
char *census_read(const struct census *census, pid_t pid, const char *name);
