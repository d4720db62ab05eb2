/* What became of a run. The supervisor fills it; the summary, --report and --learn tell it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "launcher/report/notices.h"
#include "tracer/tracer.h"

/* Why unionjail ended the jail. The report derives `ok`, `exit`, `signal` and `disk-full`. */
enum ending {
	ENDED_BY_ITSELF,
	ENDED_BY_TIMEOUT,
	ENDED_BY_CPU_TIME,
	ENDED_BY_MEMORY,
	ENDED_BY_RULE,
};

enum {
	MAX_SAMPLE_CHANGES = 8
};

struct change_digest {
	uint64_t added, modified, deleted, renamed;
	/* The changes most worth telling: the risky, then deletions, then the rest. */
	struct sample_change {
		/* 'A', 'M', 'D' or 'R'. */
		char letter;
		/* Unescaped. `old_path` is for a rename, `risk` for a risky change; else NULL. */
		const char *path, *old_path, *risk;
	} samples[MAX_SAMPLE_CHANGES];
	size_t sample_count;
};

/* All pointers are borrowed. */
struct outcome {
	/* The program's, as from waitpid. */
	int wait_status;
	enum ending ending;
	/* Times are nanoseconds. */
	uint64_t wall_time, cpu_time, peak_memory_bytes;
	/* How the limits were kept, for the report: "cgroup", for one. May be NULL. */
	const char *enforcement;
	/* The cap on the upper layer, the user's or the default; 0 if there is none. */
	uint64_t upper_bytes;
	/* The program tried to reach beyond loopback, with the network off. */
	bool network_tried;
	/* The jail met its cap on processes. */
	bool pids_exhausted;

	/* Needed only when report_wants_changes(). */
	struct change_digest changes;
	/* Either may be NULL. */
	const struct findings *findings;
	const struct notices *notices;
};
