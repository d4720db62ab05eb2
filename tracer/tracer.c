#include "tracer/tracer.h"

#include <signal.h>
#include <sys/wait.h>

#include "common/alloc.h"
#include "tracer/state.h"
#include "tracer/tally.h"

int tracer_new(const struct tracer_config *config, struct tracer **result)
{
	struct tracer *tracer = xalloc(sizeof(*tracer));

	tracer->config = *config;
	plan_make(config, &tracer->plan);

	int rc = filter_build(&tracer->plan, &tracer->filter);
	if (rc < 0)
		tracer_free(tracer);
	else
		*result = tracer;
	return rc;
}

void tracer_free(struct tracer *tracer)
{
	if (!tracer)
		return;
	while (tracer->tasks.table)
		tasks_remove(&tracer->tasks, tracer->tasks.table);
	tally_release(&tracer->findings.programs);
	tally_release(&tracer->findings.addresses);
	tally_release(&tracer->findings.refused);
	tally_release(&tracer->findings.used);
	tally_release(&tracer->findings.remarks);
	log_release(&tracer->log);
	redirects_release(&tracer->redirects);
	filter_release(&tracer->filter);
	plan_release(&tracer->plan);
	free(tracer);
}

bool tracer_attaches(const struct tracer *tracer)
{
	return tracer->plan.attaches;
}

bool tracer_asks(const struct tracer *tracer)
{
	return has_rule(tracer->config.rules, CALL_ASK);
}

int tracer_confine(const struct tracer *tracer)
{
	return filter_load(&tracer->filter);
}

void tracer_note_end(struct tracer *tracer, int status)
{
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS)
		tally_add(&tracer->findings.remarks,
			  "A process was ended by SIGSYS. That is how the jail refuses 32-bit "
			  "programs, whose system calls its rules do not cover.");
}

const struct findings *tracer_findings(const struct tracer *tracer)
{
	return &tracer->findings;
}
