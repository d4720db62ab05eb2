/* Whether a call goes ahead: the rules, then the guards, then the user. Registers alone decide. */
#pragma once

#include "tracer/state.h"

struct judgement {
	bool skips;
	int64_t result;
	/* For the log, or NULL. */
	const char *note;
};

/* `stops` are the reasons for which the task stopped. Keeps the findings about refusals. */
struct judgement judge(struct tracer *tracer, const struct call *call, unsigned stops);
