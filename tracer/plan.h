/* From the options to what happens at each call, and whether the filter or the tracer does it. */
#pragma once

#include "tracer/ruleset.h"
#include "tracer/tracer.h"

/* Why the tracer wants to see a call. */
enum stop_reason {
	/* A verdict that the filter cannot carry out, or one that must be counted. */
	STOP_TO_JUDGE = 1 << 0,
	STOP_TO_LOG = 1 << 1,
	STOP_TO_EDIT = 1 << 2,
	STOP_TO_REDIRECT = 1 << 3,
	STOP_TO_LEARN = 1 << 4,
	STOP_TO_FAKE_ROOT = 1 << 5,
	STOP_FOR_PROGRAM = 1 << 6,
	STOP_FOR_ADDRESS = 1 << 7,
};

struct treatment {
	/* None: the filter carries the verdict out alone. */
	uint8_t stops;
	uint8_t verdict;
	int64_t result;
};

struct plan {
	bool attaches;
	/* The tracer also sees what the guards refuse. */
	bool counts_refusals;
	/* NULL when no option concerns any call. */
	struct treatment (*treatments)[VARIANTS];
};

void plan_make(const struct tracer_config *config, struct plan *plan);
void plan_release(struct plan *plan);

/* Whether the filter may leave any variant of the call to the tracer. */
bool plan_stops_at(const struct plan *plan, const struct syscall *syscall);

static inline struct treatment *plan_treatment(const struct plan *plan, const struct call *call)
{
	return &plan->treatments[syscall_row(call->syscall)][call_variant(call)];
}
