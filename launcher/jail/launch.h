/* What the supervisor hands down, through fork, to init and to the program's process. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "common/error.h"
#include "launcher/jail/grafts.h"
#include "launcher/jail/plan.h"
#include "launcher/jail/streams.h"
#include "launcher/jail/terminal.h"
#include "tracer/tracer.h"

/* Why the program did not start. It is shared memory, since a rule may forbid every other way. */
struct launch_failure {
	/* The exit status that goes with it, or 0. */
	int status;
	struct error_text error;
};

struct launch {
	const struct jail_plan *plan;
	const struct tracer *tracer;
	struct grafts grafts;
	struct streams streams;
	bool has_terminal;
	struct terminal_setup terminal;
	/* As the caller left them, for the program to inherit. */
	sigset_t signal_mask;
	bool ignores_children;

	struct launch_failure *failure;
	/* Init's end of its channel to the supervisor. */
	int channel;
};
