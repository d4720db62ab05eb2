#include "launcher/commit/commit.h"

#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"
#include "launcher/commands.h"
#include "launcher/commit/conclude.h"
#include "launcher/commit/plan.h"
#include "launcher/commit/vaults.h"
#include "launcher/review/selection.h"
#include "launcher/review/status.h"
#include "launcher/screen.h"

static void plan_release(struct plan *plan)
{
	free(plan->selected);
	free(plan->sites);
	free(plan->orders);
}

static bool selects_any(const struct plan *plan)
{
	return memchr(plan->selected, true, plan->changes->count);
}

static int make_plan(struct plan *plan, const struct commit_request *request)
{
	plan->selected = select_changes(plan->changes, request->paths, request->path_count);
	if (!selects_any(plan))
		return request->path_count ? refuse(-ENOENT, "there is nothing to commit there")
					   : 0;
	plan->sites = xalloc(plan->changes->count * sizeof(*plan->sites));
	plan_widen(plan);

	int rc = plan_survey(plan) ?: plan_resets(plan);
	if (rc == 0 && plan->objections.counts[OBJECTION_IMPASSE] == 0)
		plan_steps(plan);
	return rc ?: objections_conclude(&plan->objections, "commit");
}

static int stage(struct plan *plan)
{
	struct transaction *transaction = plan->transaction;
	struct journal *journal = &transaction->journal;
	int rc = vaults_create(transaction) ?: plan_stage(plan) ?: vaults_sync(transaction);

	if (rc == 0)
		rc = journal_write(transaction->dir_fd, journal)
			     ?: journal_enter(transaction->dir_fd, journal, PHASE_OPEN);
	if (rc == 0)
		return 0;

	AUTO_FREE char *cause = xstrdup(error_message());
	if (abandon_commit(transaction) < 0)
		say("%s", error_message());
	return refuse(rc, "%s, so nothing was changed", cause);
}

static void report(const struct plan *plan, bool dry_run)
{
	struct change_counts counts = { 0 };

	for (size_t i = 0; i < plan->changes->count; i++)
		if (plan->selected[i])
			count_change(&counts, &plan->changes->items[i]);

	AUTO_FREE char *text = status_counts(&counts);
	if (plan->changes->unfound_links)
		say("%s to changed files could not be found, and will keep the old contents",
		    count_of(plan->changes->unfound_links, "hard link").text);
	if (text[0])
		say("%s: %s", dry_run ? "would commit" : "committed", text);
	else
		say("nothing to commit");
}

int commit_jail(const struct stored *jail, const struct commit_request *request)
{
	AUTO_TRANSACTION(transaction);
	AUTO(changes_release) struct changes *changes = NULL;
	int rc = transaction_open(&transaction, jail) ?: changes_list(&jail->files, &changes);
	if (rc != 0)
		return rc;

	AUTO(plan_release)
	struct plan plan = { &transaction, changes, .objections.force = request->force };
	rc = make_plan(&plan, request);
	if (rc == 0 && request->dry_run) {
		status_print(stdout, changes, plan.selected, STATUS_LINES);
		rc = finish_output(stdout);
	} else if (rc == 0 && selects_any(&plan)) {
		rc = transaction_begin(&transaction) ?: stage(&plan) ?: conclude_commit(&transaction);
	}
	if (rc == 0)
		report(&plan, request->dry_run);
	return conflict_status(rc) ?: plan.left_out ? STATUS_PARTIAL : 0;
}
