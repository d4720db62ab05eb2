/* What arguments point to: strings, buffers and structures. Each is shown within a fixed bound. */
#pragma once

#include "tracer/emit.h"
#include "tracer/memory.h"
#include "tracer/syscalls.h"

struct decoder {
	struct emitter *emitter;
	struct memory *memory;
	const struct call *call;
	/* The kernel made the call and it succeeded, so what it fills is worth reading. */
	bool filled;
	int64_t result;
};

/* False, with nothing emitted, when there is nothing to read. */
bool decode_pointee(const struct decoder *decoder, int index);
