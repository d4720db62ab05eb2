/* The inside of `struct tracer`, for the tracer's own files. */
#pragma once

#include "tracer/filter.h"
#include "tracer/log.h"
#include "tracer/redirect.h"
#include "tracer/task.h"

struct tracer {
	struct tracer_config config;
	struct plan plan;
	struct filter filter;

	/* The command runs. Until then the only task is the launcher's, and no rule is for it. */
	bool started;
	struct tasks tasks;
	struct redirects redirects;
	/* Of the task whose stop is being handled. */
	struct memory memory;

	struct log log;
	struct findings findings;
};
