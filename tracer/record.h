/*
 * One call's line in the log. It is begun at entry, while the arguments still say what the program
 * meant, and ended with the result, so the lines of different tasks never mix.
 */
#pragma once

#include "tracer/emit.h"
#include "tracer/memory.h"
#include "tracer/proc.h"
#include "tracer/syscalls.h"
#include "tracer/tracer.h"

/* Starts out as zeros, serves one task's calls in turn, and must not move. */
struct record {
	struct task_ids ids;
	struct emitter emitter;
	int args_done;
	/* The line without its newline, once ended. */
	char *text;
	size_t length;
};

struct ending {
	enum {
		CALL_RETURNED,
		/* The result is ours, and the kernel never saw the call. */
		CALL_SKIPPED,
		CALL_NEVER_RETURNED,
	} how;
	int64_t result;
	/* A word for what we did to the call, or NULL. */
	const char *note;
};

void record_begin(struct record *record, enum log_format format, struct memory *memory,
		  const struct call *call);
void record_end(struct record *record, struct memory *memory, const struct call *call,
		const struct ending *ending);
void record_release(struct record *record);

/* A call that is yet to be made, as one escaped line. The caller frees it. */
char *record_describe(struct memory *memory, const struct call *call);
