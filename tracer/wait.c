#include "tracer/wait.h"

#include <sched.h>
#include <sys/wait.h>

#include "common/scope.h"
#include "common/units.h"

#define OUR_TASKS (__WALL | __WNOTHREAD)
/* About what it costs to sleep and be woken on another CPU. */
#define POLL_TIME (50 * MICROSECOND)

pid_t wait_for_any(struct waiter *waiter, int *status)
{
	uint64_t deadline = monotonic_now() + POLL_TIME;
	pid_t tid;

	while (waiter->polls) {
		tid = SYS(waitpid(-1, status, OUR_TASKS | WNOHANG));
		if (tid != 0)
			return tid;
		/* The task that we wait for may be waiting for this CPU. */
		sched_yield();
		waiter->polls = monotonic_now() < deadline;
	}
	waiter->before_sleep(waiter->context);
	tid = (pid_t)SYS(TEMP_FAILURE_RETRY(waitpid(-1, status, OUR_TASKS)));
	waiter->polls = monotonic_now() < deadline + POLL_TIME;
	return tid;
}

bool wait_is_over(pid_t tid, int *status)
{
	return waitpid(tid, status, OUR_TASKS | WNOHANG) > 0;
}

bool wait_is_possible(pid_t tid)
{
	siginfo_t info;

	return waitid(P_PID, (id_t)tid, &info, OUR_TASKS | WEXITED | WNOHANG | WNOWAIT) == 0;
}
