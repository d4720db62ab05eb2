#include "launcher/report/outcome.h"

#include <sys/wait.h>

#include "launcher/commands.h"

bool outcome_met_full_disk(const struct outcome *outcome)
{
	return outcome->notices && notices_seen(outcome->notices, NOTICE_FULL);
}

enum run_verdict outcome_verdict(const struct outcome *outcome)
{
	static const enum run_verdict for_breach[] = {
		[BREACH_TIMEOUT] = VERDICT_TIMEOUT,
		[BREACH_CPU_TIME] = VERDICT_CPU_TIME,
		[BREACH_MEMORY] = VERDICT_MEMORY,
	};

	if (outcome->findings && outcome->findings->killed_at)
		return VERDICT_RULE;
	if (outcome->usage.breach != BREACH_NONE)
		return for_breach[outcome->usage.breach];
	if (outcome_met_full_disk(outcome))
		return VERDICT_DISK_FULL;
	if (WIFSIGNALED(outcome->wait_status))
		return VERDICT_SIGNAL;
	return WEXITSTATUS(outcome->wait_status) == 0 ? VERDICT_OK : VERDICT_EXIT;
}

int outcome_status(const struct outcome *outcome)
{
	enum run_verdict verdict = outcome_verdict(outcome);

	if (verdict == VERDICT_TIMEOUT || verdict == VERDICT_CPU_TIME)
		return STATUS_TIME_LIMIT;
	if (WIFSIGNALED(outcome->wait_status))
		return STATUS_SIGNAL_BASE + WTERMSIG(outcome->wait_status);
	/* The program may have exited just before the rest of its jail was killed. */
	if (verdict == VERDICT_MEMORY || verdict == VERDICT_RULE)
		return STATUS_SIGNAL_BASE + SIGKILL;
	return WEXITSTATUS(outcome->wait_status);
}
