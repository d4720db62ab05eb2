/*
 * Changing a stopped task's system call: all that differs between architectures. Reading it needs
 * nothing here, thanks to PTRACE_GET_SYSCALL_INFO. Each returns 0 or a negative errno.
 */
#pragma once

#include <sys/types.h>

#include "tracer/syscalls.h"

#if !defined(__x86_64__) && !defined(__aarch64__)
#error "the tracer knows the registers of x86-64 and aarch64 only"
#endif

/* At a seccomp stop. The number -1 skips the call, which then returns the result as set. */
int registers_set_number(pid_t tid, int number);
int registers_set_arg(pid_t tid, int index, uint64_t value);

/* At a seccomp stop of a skipped call, or at an exit stop. */
int registers_set_result(pid_t tid, int64_t result);

/* At an exit stop. Compiled code counts on a call leaving its arguments as they were. */
int registers_restore_arg(pid_t tid, int index, uint64_t value);

/* At an exit stop, once the arguments are restored: the task will make `call` again. */
int registers_repeat(pid_t tid, const struct call *call);
