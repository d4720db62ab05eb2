/* What /proc says about a task. */
#pragma once

#include <sys/types.h>

#include "tracer/syscalls.h"

struct task_ids {
	/* As the program sees them. */
	pid_t pid, tid;
	/* As we see it: the first thread of the task's process, or for that one the parent. */
	pid_t elder;
};

/* Zeros when the task is gone. */
struct task_ids proc_task_ids(pid_t tid);

/*
 * Where descriptor `fd` of the task leads, by the jail's names; AT_FDCWD is its working directory.
 * NULL when that is no file. The caller frees it.
 */
char *proc_path_of(pid_t tid, int fd);

/* The same for the directory that a relative path in argument `arg` starts from. */
char *proc_start_of(pid_t tid, const struct call *call, int arg);
