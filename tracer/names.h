/* The names of flags and constants. */
#pragma once

#include "tracer/emit.h"
#include "tracer/syscalls.h"

/* "O_WRONLY|O_CREAT", for a kind from ARG_OPEN_FLAGS to ARG_SHUTDOWN. Nameless bits come last. */
void emit_named(struct emitter *emitter, enum arg_kind kind, uint32_t value);

void emit_signal(struct emitter *emitter, int signal);
