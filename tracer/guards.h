/*
 * What every jail refuses, whatever its rules. The filter is built from these facts, and the
 * tracer applies the same ones to the calls that the filter leaves to it.
 */
#pragma once

#include <seccomp.h>

#include "tracer/syscalls.h"

/* Refuses the calls whose argument passes a test. */
struct guard {
	int number, error;
	struct scmp_arg_cmp test;
	/* If set, the guard holds only in a traced jail, and this says why to the user. */
	const char *conflict;
};

extern const struct guard guards[];
extern const size_t guard_count;

/* The errno of a call that fails whatever its arguments, or 0. */
int fixed_error(const struct syscall *syscall);

/* The guard that refuses `call` in a traced jail, or NULL. */
const struct guard *guard_against(const struct call *call);
