/* One traced thread, and the table of them all. */
#pragma once

#include <uthash.h>

#include "tracer/credentials.h"
#include "tracer/record.h"
#include "tracer/scratch.h"

/* What is left to do when the call in progress returns. Any of them takes an exit stop. */
enum errand {
	ERRAND_LOG = 1 << 0,
	ERRAND_RESTORE = 1 << 1,
	ERRAND_FORGIVE = 1 << 2,
	/* An mmap of ours ran in the call's place. Keep its slot, and repeat the call. */
	ERRAND_REPEAT = 1 << 3,
};

struct task {
	pid_t tid;
	/* The call as the program made it, and as the kernel gets it. */
	struct call made, call;
	unsigned errands;
	/* What the log says we did to the call, or NULL. */
	const char *note;
	struct record record;
	/* The file that the task's last execve named, when watching. */
	char *program;
	struct credentials credentials;
	struct scratch *scratch;
	uint64_t slot;
	UT_hash_handle hh;
};

struct tasks {
	struct task *table;
	/* See tasks_next_in_turn(). */
	struct task *turn;
};

struct task *tasks_find(const struct tasks *tasks, pid_t tid);

/* The new task inherits from `creator`, unless that is NULL. */
struct task *tasks_add(struct tasks *tasks, pid_t tid, const struct task *creator);
void tasks_remove(struct tasks *tasks, struct task *task);
void tasks_rename(struct tasks *tasks, struct task *task, pid_t tid);

/* Each task in turn, round and round. NULL while there are fewer than two. */
struct task *tasks_next_in_turn(struct tasks *tasks);

void task_return_slot(struct task *task);

/* Between calls: the task has new memory, and is now the first thread of its process. */
void task_after_exec(struct task *task);
