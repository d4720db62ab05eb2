/* What became of a run. The supervisor fills it; the summary, --report and --learn tell it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "launcher/limits/limits.h"
#include "launcher/report/notices.h"
#include "launcher/review/changes.h"
#include "tracer/tracer.h"

/* All pointers are borrowed. */
struct outcome {
	/* The program's, as from waitpid. */
	int wait_status;
	struct usage usage;
	/* The cap on the upper layer, the user's or the default; 0 if it is not known. */
	uint64_t upper_bytes;
	/* The program tried to reach beyond loopback, with the network off. */
	bool network_tried;

	/* NULL will do unless report_wants_changes(). */
	const struct changes *changes;
	/* Either may be NULL. */
	const struct findings *findings;
	const struct notices *notices;
};

enum run_verdict {
	VERDICT_OK,
	VERDICT_EXIT,
	VERDICT_SIGNAL,
	VERDICT_TIMEOUT,
	VERDICT_CPU_TIME,
	VERDICT_MEMORY,
	VERDICT_DISK_FULL,
	VERDICT_RULE,
};

/* What ended the jail comes first, then a full upper layer, then the program's own status. */
enum run_verdict outcome_verdict(const struct outcome *outcome);

/* The exit status of `run`. */
int outcome_status(const struct outcome *outcome);

bool outcome_met_full_disk(const struct outcome *outcome);
