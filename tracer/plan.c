#include "tracer/plan.h"

#include <errno.h>
#include <stdlib.h>

#include "common/alloc.h"
#include "tracer/fakeroot.h"

/* The filter can return 0 or an errno, but it can neither count nor tell whose execve it sees. */
static bool filter_can_judge(const struct tracer_config *config, const struct syscall *syscall,
			     const struct treatment *treatment)
{
	if (treatment->verdict == VERDICT_ALLOW)
		return true;
	if (syscall->traits & LAUNCHES)
		return false;
	if (treatment->verdict == VERDICT_DENY)
		return !config->watch && !config->count_refusals;
	return treatment->verdict == VERDICT_FAKE &&
	       (treatment->result == 0 || is_failure(treatment->result));
}

static unsigned reasons_to_look(const struct tracer_config *config, const struct syscall *syscall,
				const struct ruling *ruling)
{
	unsigned stops = 0;

	if (ruling->traced)
		stops |= STOP_TO_LOG;
	/* No list needs to name these. */
	if (config->learn && !(syscall->traits & (SPARED | BENIGN)))
		stops |= STOP_TO_LEARN;
	if (config->watch && syscall->family == FAMILY_EXEC)
		stops |= STOP_FOR_PROGRAM;
	if (config->watch && (syscall->family == FAMILY_CONNECT || syscall->family == FAMILY_SEND))
		stops |= STOP_FOR_ADDRESS;
	return stops;
}

static unsigned reasons_to_change(const struct tracer_config *config, const struct syscall *syscall,
				  const struct ruling *ruling)
{
	unsigned stops = 0;

	if (ruling->edited)
		stops |= STOP_TO_EDIT;
	if (has_rule(config->rules, CALL_REDIRECT) && find_arg(syscall, ARG_PATH, 0) >= 0)
		stops |= STOP_TO_REDIRECT;
	if (config->fake_root && fake_root_concerns(syscall))
		stops |= STOP_TO_FAKE_ROOT;
	return stops;
}

static struct treatment treat(const struct tracer_config *config, size_t row, int variant)
{
	const struct syscall *syscall = &syscalls[row];
	const struct ruling *ruling = &config->rules->rulings[row][variant];
	struct treatment treatment = { .verdict = ruling->verdict, .result = ruling->result };
	/* A withheld call keeps its ENOSYS, so that the C library falls back on a listed one. */
	bool spared = ruling->listed || (syscall->traits & (SPARED | BENIGN)) ||
		      (syscall != UNKNOWN_SYSCALL && (syscall->traits & WITHHELD));

	if (has_rule(config->rules, CALL_ONLY) && !spared && ruling->verdict == VERDICT_ALLOW)
		treatment = (struct treatment){ .verdict = VERDICT_DENY, .result = -EPERM };

	unsigned stops = reasons_to_look(config, syscall, ruling);
	if (treatment.verdict == VERDICT_ALLOW || treatment.verdict == VERDICT_ASK)
		stops |= reasons_to_change(config, syscall, ruling);
	if (!filter_can_judge(config, syscall, &treatment))
		stops |= STOP_TO_JUDGE;
	treatment.stops = (uint8_t)stops;
	return treatment;
}

void plan_make(const struct tracer_config *config, struct plan *plan)
{
	*plan = (struct plan){ 0 };
	if (!config->rules->kinds && !config->watch && !config->learn && !config->fake_root)
		return;

	plan->attaches = config->rules->hides_vdso;
	plan->treatments = xalloc(syscall_count * sizeof(*plan->treatments));
	for (size_t row = 0; row < syscall_count; row++) {
		plan->treatments[row][0] = treat(config, row, 0);
		plan->treatments[row][1] = treat(config, row, syscalls[row].split.mask != 0);
		plan->attaches |= plan_stops_at(plan, &syscalls[row]);
	}
	plan->counts_refusals = plan->attaches && (config->watch || config->count_refusals);
}

void plan_release(struct plan *plan)
{
	free(plan->treatments);
}

bool plan_stops_at(const struct plan *plan, const struct syscall *syscall)
{
	size_t row = syscall_row(syscall);

	return plan->treatments &&
	       (plan->treatments[row][0].stops || plan->treatments[row][1].stops);
}
