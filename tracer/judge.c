#include "tracer/judge.h"

#include "common/scope.h"
#include "tracer/guards.h"
#include "tracer/tally.h"

static struct judgement deny(struct tracer *tracer, const struct call *call, int64_t result)
{
	if (tracer->plan.counts_refusals)
		tally_add(&tracer->findings.refused, call->syscall->name);
	return (struct judgement){ .skips = true, .result = result, .note = "denied" };
}

static struct judgement end_jail(struct tracer *tracer, const struct call *call)
{
	struct judgement judgement = deny(tracer, call, -EPERM);

	tracer->findings.killed_at = call->syscall->name;
	judgement.note = "killed";
	return judgement;
}

static bool does_job(const struct syscall *syscall, enum family family)
{
	return family != FAMILY_NONE &&
	       (family == syscall->family || family == syscall->split.family);
}

static void allow_family(struct plan *plan, const struct syscall *allowed)
{
	for (size_t row = 0; row < syscall_count; row++) {
		for (int variant = 0; variant < VARIANTS; variant++) {
			uint8_t *verdict = &plan->treatments[row][variant].verdict;

			if (*verdict == VERDICT_ASK &&
			    (&syscalls[row] == allowed ||
			     does_job(allowed, variant_family(&syscalls[row], variant))))
				*verdict = VERDICT_ALLOW;
		}
	}
}

static struct judgement ask(struct tracer *tracer, const struct call *call)
{
	AUTO_FREE char *question = record_describe(&tracer->memory, call);

	log_flush(&tracer->log);

	enum answer answer = tracer->config.ask(tracer->config.ask_context, question);
	if (answer == ANSWER_ALWAYS)
		allow_family(&tracer->plan, call->syscall);
	if (answer == ANSWER_ALWAYS || answer == ANSWER_ALLOW)
		return (struct judgement){ 0 };
	return answer == ANSWER_KILL ? end_jail(tracer, call) : deny(tracer, call, -EPERM);
}

static struct judgement apply_guards(struct tracer *tracer, const struct call *call)
{
	const struct guard *guard = guard_against(call);
	int error = guard ? guard->error : fixed_error(call->syscall);

	if (guard && guard->conflict)
		tally_add(&tracer->findings.remarks, guard->conflict);
	if (error == EPERM)
		return deny(tracer, call, -error);
	/* The other errors say that a feature is absent, and programs probe for those. */
	return (struct judgement){ .skips = error != 0, .result = -error };
}

struct judgement judge(struct tracer *tracer, const struct call *call, unsigned stops)
{
	/* Looked up anew: the kernel does not report a rewritten call a second time. */
	const struct treatment *treatment = plan_treatment(&tracer->plan, call);

	if (treatment->verdict == VERDICT_DENY)
		return deny(tracer, call, treatment->result);
	if (treatment->verdict == VERDICT_KILL)
		return end_jail(tracer, call);
	if (treatment->verdict == VERDICT_FAKE)
		return (struct judgement){ true, treatment->result, "faked" };
	if ((stops & STOP_TO_LEARN) && call->syscall != UNKNOWN_SYSCALL)
		tally_add(&tracer->findings.used, call->syscall->name);

	struct judgement judgement = apply_guards(tracer, call);
	if (judgement.skips)
		return judgement;
	/* A filter of the program's own asked for this stop. It gets what no tracer would give. */
	if (!stops)
		return (struct judgement){ .skips = true, .result = -ENOSYS };
	return treatment->verdict == VERDICT_ASK ? ask(tracer, call) : judgement;
}
