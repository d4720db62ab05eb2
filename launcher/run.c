/* `unionjail run`: decide on a jail, supervise the program in it, and tell what became of it. */
#include <signal.h>

#include "common/scope.h"
#include "launcher/commands.h"
#include "launcher/jail/streams.h"
#include "launcher/jail/supervisor.h"
#include "launcher/report/report.h"
#include "launcher/then.h"

static void release_limiter(struct limiter **limiter)
{
	limits_release(*limiter);
}

static bool wants_changes(const struct options *options)
{
	bool then_acts = options->then == THEN_DEFAULT
				 ? isatty(STDIN_FILENO) && isatty(STDERR_FILENO)
				 : options->then != THEN_DISCARD;

	return report_wants_changes(options) || (!options->name && then_acts);
}

static int conclude(const struct run *run, const struct report_files *files,
		    struct outcome *outcome)
{
	static const struct changes none;
	const struct options *options = &run->plan->options;
	const struct serving *serving = run->serving;
	const struct jail_files jail = { &run->plan->view, serving->upper_fd, serving->ledger_fd };
	AUTO(changes_release) struct changes *changes = NULL;

	/* The program never started. */
	if (serving->upper_fd < 0 && outcome->usage.breach == BREACH_NONE)
		return outcome_status(outcome);

	int rc = serving->upper_fd >= 0 && wants_changes(options) ? changes_list(&jail, &changes)
								  : 0;
	if (rc < 0)
		return rc;
	tracer_note_end(run->tracing->tracer, outcome->wait_status);
	outcome->upper_bytes = serving->upper_bytes;
	outcome->changes = changes ?: &none;
	outcome->findings = tracer_findings(run->tracing->tracer);
	outcome->notices = serving->notices;

	rc = report_outcome(options, files, outcome);
	if (rc == 0 && changes && !options->name)
		rc = then_decide(options->then, changes);
	return rc < 0 ? rc : outcome_status(outcome) ?: rc;
}

static int run_planned(struct jail_plan *plan, const struct report_files *files,
		       bool ignores_children)
{
	const struct options *options = &plan->options;
	AUTO(release_limiter) struct limiter *limiter = NULL;
	AUTO(serving_release) struct serving serving = SERVING_NONE;
	struct outcome outcome = { 0 };

	int rc = limits_prepare(&options->limits, options->report_file != NULL, &limiter);
	if (rc < 0)
		return rc;
	/* The server goes first, and opens the union while we do the rest. */
	rc = serving_join(plan, &serving);
	if (rc == -ESRCH)
		rc = serving_launch(plan, &serving);
	if (rc < 0)
		return rc;
	notices_begin(serving.notices);

	AUTO(tracing_release) struct tracing tracing;
	const struct run run = { plan, limiter, &serving, &tracing, ignores_children };
	rc = tracing_prepare(plan, &tracing);
	if (rc == 0)
		rc = supervise(&run, &outcome);
	return rc < 0 ? rc : conclude(&run, files, &outcome);
}

int command_run(int argc, char **argv)
{
	/* While it is ignored, the kernel reaps our children and drops their usage. */
	bool ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
	int rc = streams_reserve();
	if (rc < 0)
		return rc;

	AUTO(jail_plan_release) struct jail_plan plan;
	rc = jail_plan_make(OPTIONS_FOR_RUN, argc, argv, &plan);
	if (rc == 0 && !plan.options.name)
		rc = then_check(plan.options.then, &plan.view);
	if (rc != 0)
		return rc < 0 ? rc : 0;

	AUTO(report_close) struct report_files files;
	rc = report_open(&plan.options, &files);
	return rc < 0 ? rc : run_planned(&plan, &files, ignores_children);
}
