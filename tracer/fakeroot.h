/*
 * --root. The program is uid 0 without a capability, and may have no other id mapped. Changes of
 * identity are therefore only recorded, and changes of ownership are tried and then forgiven.
 */
#pragma once

#include "tracer/credentials.h"
#include "tracer/memory.h"
#include "tracer/syscalls.h"

enum pretence {
	PRETEND_NOTHING,
	/* Skip the call, and return `result`. */
	PRETEND_RESULT,
	/* Make the call, and return 0 if fake_root_forgives() its result. */
	PRETEND_SUCCESS,
	/* `call` now makes an empty file where it would have made a device. */
	PRETEND_DEVICE,
};

bool fake_root_concerns(const struct syscall *syscall);

enum pretence fake_root_enter(struct credentials *credentials, struct memory *memory,
			      struct call *call, int64_t *result);

/* Whether only want of privilege made the call fail. */
bool fake_root_forgives(const struct call *call, int64_t result);
