/* The tracer as a run uses it: its log, its questions, and the supervisor's thread that runs it. */
#pragma once

#include <pthread.h>

#include "common/error.h"
#include "launcher/jail/ask.h"
#include "launcher/jail/plan.h"

struct tracing {
	struct tracer *tracer;
	struct asker asker;
	const struct identity *identity;
	/* Of --log, or -1. */
	int log_fd;

	pthread_t thread;
	bool started;
	pid_t program;
	/* On which the program's process awaits MESSAGE_GO. */
	int gate;
	int result;
	struct error_text error;
};

/* Each records the error. In every case the caller releases `tracing`. */
int tracing_prepare(const struct jail_plan *plan, struct tracing *tracing);

/* Takes `gate` over. */
int tracing_start(struct tracing *tracing, pid_t program, int gate);

/* Once the jail's processes are dead. */
int tracing_finish(struct tracing *tracing);

void tracing_release(struct tracing *tracing);
