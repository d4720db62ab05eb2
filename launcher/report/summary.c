/* The closing summary: what the run changed, what stood in its way, and the option that helps. */
#include <inttypes.h>

#include "common/escape.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/report/tell.h"
#include "launcher/review/status.h"
#include "launcher/screen.h"

enum {
	MOST_CHANGES = 10,
	MOST_WATCHED = 40
};

static void tell_changes(FILE *out, const struct options *options, const struct changes *changes)
{
	AUTO_FREE char *counts = status_counts(&changes->counts);

	if (options->name)
		fprintf(out, SAY "%s in %s; see `unionjail status %s`\n", counts, options->name,
			options->name);
	else
		fprintf(out, SAY "%s in the jail\n", counts);
	status_print_folded(out, changes, MOST_CHANGES, screen_has_colour(out));
}

static void tell_tally(FILE *out, const char *title, const struct tally *tally)
{
	size_t shown = tally->count < MOST_WATCHED ? tally->count : MOST_WATCHED;
	uint64_t left = tally->count - shown + tally->dropped;

	if (tally->count)
		fprintf(out, SAY "%s:\n", title);
	for (size_t i = 0; i < shown; i++) {
		AUTO_FREE char *text = escape(tally->items[i].text);

		if (tally->items[i].count > 1)
			fprintf(out, "  %s (%" PRIu64 " times)\n", text, tally->items[i].count);
		else
			fprintf(out, "  %s\n", text);
	}
	if (left)
		fprintf(out, "  and %" PRIu64 " more\n", left);
}

static void tell_findings(FILE *out, const struct options *options, const struct findings *findings)
{
	if (options->watch) {
		tell_tally(out, "programs run", &findings->programs);
		tell_tally(out, "addresses tried", &findings->addresses);
		tell_tally(out, "calls refused", &findings->refused);
	}
	for (size_t i = 0; i < findings->remarks.count; i++) {
		AUTO_FREE char *remark = escape(findings->remarks.items[i].text);

		fprintf(out, SAY "%s\n", remark);
	}
	if (findings->killed_at)
		fprintf(out, SAY "ended by a rule when the program called %s\n",
			findings->killed_at);
}

static void tell_full(FILE *out, uint64_t upper_bytes)
{
	fputs(SAY "the jail's upper layer was full", out);
	if (upper_bytes)
		fprintf(out, " at %s", format_size(upper_bytes).text);
	fputs("; --size SIZE gives it more space\n", out);
}

static void tell_breach(FILE *out, const struct limits *limits, const struct outcome *outcome)
{
	switch (outcome_verdict(outcome)) {
	case VERDICT_TIMEOUT:
		fprintf(out, SAY "ended by --timeout after %g s\n",
			(double)limits->timeout / SECOND);
		break;
	case VERDICT_CPU_TIME:
		fprintf(out, SAY "ended by --cpu-time after %g s of processor time\n",
			(double)limits->cpu_time / SECOND);
		break;
	case VERDICT_MEMORY:
		fprintf(out, SAY "ended by --memory at %s\n",
			format_size(limits->memory_bytes).text);
		break;
	default:
		break;
	}
}

void tell_summary(FILE *out, const struct options *options, const struct outcome *outcome)
{
	if (outcome->findings)
		tell_findings(out, options, outcome->findings);
	if (outcome->changes && outcome->changes->count)
		tell_changes(out, options, outcome->changes);
	if (outcome->notices)
		tell_withheld(out, options, outcome);
	if (outcome_met_full_disk(outcome))
		tell_full(out, outcome->upper_bytes);
	if (outcome->network_tried)
		fputs(SAY "the program tried the network, which is blocked; --net host allows it\n",
		      out);
	tell_breach(out, &options->limits, outcome);
}
