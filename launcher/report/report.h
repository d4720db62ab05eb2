/* Tells a run's outcome: the closing summary, the --report file and the --learn policy. */
#pragma once

#include "launcher/options.h"
#include "launcher/report/outcome.h"

/* Descriptors, or -1. */
struct report_files {
	int report, learn;
};

/*
 * Before the program starts: a bad path fails early, and the program cannot swap the files for
 * links. Records the error. In every case the caller closes `files`.
 */
int report_open(const struct options *options, struct report_files *files);
void report_close(struct report_files *files);

/* False when nothing will tell of the changes, so that nobody need count them. */
bool report_wants_changes(const struct options *options);

/* Print the summary, unless --quiet, and write the files. Records the error. */
int report_outcome(const struct options *options, const struct report_files *files,
		   const struct outcome *outcome);
