/* The closing summary: what the run changed, what stood in its way, and the option that helps. */
#include <inttypes.h>
#include <string.h>

#include "common/alloc.h"
#include "common/escape.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/paths/defaults.h"
#include "launcher/report/tell.h"
#include "launcher/review/screen.h"
#include "launcher/review/status.h"

#define SAY "unionjail: "

enum {
	MOST_CHANGES = 10,
	MOST_PATHS = 5,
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

/* A list of paths whose title is printed with the first of them. */
struct listing {
	FILE *out;
	const struct options *options;
	const char *title;
	size_t count;
};

static bool has_room(struct listing *listing)
{
	if (listing->count++ == 0)
		fprintf(listing->out, SAY "%s:\n", listing->title);
	return listing->count <= MOST_PATHS;
}

static bool command_mentions(const struct options *options, const char *name)
{
	for (char *const *word = options->command; word && *word; word++)
		if (strstr(*word, name))
			return true;
	return false;
}

static void list_hidden(void *context, const char *path)
{
	struct listing *listing = context;

	if (is_history_file(path) && !command_mentions(listing->options, basename(path)))
		return;
	if (has_room(listing)) {
		AUTO_FREE char *word = escape_shell_word(path);

		fprintf(listing->out, "  --allow %s\n", word);
	}
}

static void list_read_only(void *context, const char *path)
{
	struct listing *listing = context;

	if (has_room(listing)) {
		AUTO_FREE char *text = escape(path);

		fprintf(listing->out, "  %s\n", text);
	}
}

static void tell_paths(struct listing *listing, const struct notices *notices,
		       enum union_notice notice, notice_visitor *list)
{
	bool whole = notices_each(notices, notice, list, listing);

	if (listing->count > MOST_PATHS)
		fprintf(listing->out, "  and %s%zu more, which --report FILE lists\n",
			whole ? "" : "at least ", listing->count - MOST_PATHS);
}

static void tell_notices(FILE *out, const struct options *options, const struct outcome *outcome)
{
	const char *hidden = "the program asked for hidden paths. To let it see them, add";
	const char *read_only = options->own_files_only
					? "changes were refused here; --allow PATH permits one"
					: "--read-only refused changes to";

	tell_paths(&(struct listing){ out, options, hidden, 0 }, outcome->notices, NOTICE_HIDDEN,
		   list_hidden);
	tell_paths(&(struct listing){ out, options, read_only, 0 }, outcome->notices,
		   NOTICE_READ_ONLY, list_read_only);
	if (!outcome_met_full_disk(outcome))
		return;
	fputs(SAY "the jail's upper layer was full", out);
	if (outcome->upper_bytes)
		fprintf(out, " at %s", format_size(outcome->upper_bytes).text);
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
		tell_notices(out, options, outcome);
	if (outcome->network_tried)
		fputs(SAY "the program tried the network, which is blocked; --net host allows it\n",
		      out);
	tell_breach(out, &options->limits, outcome);
}
