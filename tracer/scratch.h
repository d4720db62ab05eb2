/*
 * Memory of ours in a tracee, for rewritten paths. The program's own string may be shared,
 * read-only or too short, and below the stack pointer there may be another goroutine's stack. So
 * the tracee is made to map slots, and each call in progress has one to itself.
 */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

#include "tracer/syscalls.h"

/* No call takes more than two paths. */
#define SLOT_SIZE (UINT64_C(2) * PATH_MAX)

/* The free slots of one address space, shared by the tasks that run in it. */
struct scratch;

struct scratch *scratch_new(void);
void scratch_drop(struct scratch *scratch);

/* For a new task: its creator's slots if the two share their memory, or else a fresh set. */
struct scratch *scratch_inherit(struct scratch *scratch, pid_t creator, pid_t child);

/* 0 when none is free. */
uint64_t scratch_take(struct scratch *scratch);
void scratch_give(struct scratch *scratch, uint64_t slot);

/* The call that makes a new slot. */
struct call scratch_mapping_call(void);
