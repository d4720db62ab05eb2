/* The --report file. */
#include <jansson.h>
#include <sys/wait.h>

#include "common/error.h"
#include "common/escape.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/report/tell.h"

static const char *const verdicts[] = {
	[VERDICT_OK] = "ok",
	[VERDICT_EXIT] = "exit",
	[VERDICT_SIGNAL] = "signal",
	[VERDICT_TIMEOUT] = "timeout",
	[VERDICT_CPU_TIME] = "cpu-time",
	[VERDICT_MEMORY] = "memory",
	[VERDICT_DISK_FULL] = "disk-full",
	[VERDICT_RULE] = "rule",
};

/* Escaped once more than JSON needs: names need not be UTF-8, and `jq -r` prints them raw. */
static void append_text(void *array, const char *text)
{
	AUTO_FREE char *escaped = escape(text);

	json_array_append_new(array, json_string(escaped));
}

static json_t *counted(const struct tally *tally)
{
	json_t *object = json_object();

	for (size_t i = 0; i < tally->count; i++) {
		AUTO_FREE char *key = escape(tally->items[i].text);

		json_object_set_new(object, key, json_integer((json_int_t)tally->items[i].count));
	}
	return object;
}

static json_t *noticed(const struct outcome *outcome, enum union_notice notice)
{
	json_t *array = json_array();

	if (outcome->notices)
		notices_each(outcome->notices, notice, append_text, array);
	return array;
}

static json_t *changes(const struct outcome *outcome)
{
	struct change_counts counts = { 0 };

	if (outcome->changes)
		counts = outcome->changes->counts;
	return json_pack("{sI sI sI sI}", "added", (json_int_t)counts.added, "modified",
			 (json_int_t)counts.modified, "deleted", (json_int_t)counts.deleted,
			 "renamed", (json_int_t)counts.renamed);
}

static json_t *seconds(uint64_t nanoseconds)
{
	uint64_t microseconds = nanoseconds / MICROSECOND;

	return json_real((double)microseconds * MICROSECOND / SECOND);
}

int tell_json(FILE *out, const struct options *options, const struct outcome *outcome)
{
	const struct findings *findings = outcome->findings ?: &(struct findings){ 0 };
	const struct usage *usage = &outcome->usage;
	int status = outcome->wait_status;
	const struct {
		const char *key;
		json_t *value;
	} members[] = {
		{ "verdict", json_string(verdicts[outcome_verdict(outcome)]) },
		{ "exit_code",
		  WIFEXITED(status) ? json_integer(WEXITSTATUS(status)) : json_null() },
		{ "signal", WIFSIGNALED(status) ? json_integer(WTERMSIG(status)) : json_null() },
		{ "wall_seconds", seconds(usage->wall_time) },
		{ "cpu_seconds", seconds(usage->cpu_time) },
		{ "peak_memory_bytes", json_integer((json_int_t)usage->peak_memory_bytes) },
		{ "changes", changes(outcome) },
		{ "refused", counted(&findings->refused) },
		{ "killed_at", json_pack("s?", findings->killed_at) },
		{ "hidden_paths", noticed(outcome, NOTICE_HIDDEN) },
		{ "read_only_paths", noticed(outcome, NOTICE_READ_ONLY) },
		{ "network_tried", json_boolean(outcome->network_tried) },
		{ "disk_full", json_boolean(outcome_met_full_disk(outcome)) },
		{ "programs", options->watch ? counted(&findings->programs) : json_null() },
		{ "addresses", options->watch ? counted(&findings->addresses) : json_null() },
		{ "enforced_by", json_pack("{ss? ss? ss?}", "cpu_time", usage->cpu_means, "memory",
					   usage->memory_means, "pids", usage->pids_means) },
	};
	json_auto_t *report = json_object();
	int failed = 0;

	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		failed |= json_object_set_new(report, members[i].key, members[i].value);
	if (failed || json_dumpf(report, out, JSON_REAL_PRECISION(12)) < 0)
		return fail(-ENOMEM, "cannot compose the report");
	fputc('\n', out);
	return 0;
}
