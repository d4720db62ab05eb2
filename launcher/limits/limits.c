#include "launcher/limits/limits.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/limits/census.h"
#include "launcher/limits/cgroup.h"
#include "launcher/limits/footprint.h"

#define DEFAULT_PIDS 4096

#define SHORTEST_PAUSE (10 * MILLISECOND)
#define LONGEST_PAUSE (250 * MILLISECOND)
/* A pause lasts at least this many times as long as the look before it. */
#define REST_FACTOR 8
/* The pages of programs and libraries that we allow for having been mapped since the last look. */
#define UNSEEN_CACHE (32 * MIB)

struct limiter {
	struct limits limits;
	bool measure;
	struct cgroup *cgroup;
	struct census census;
	int timer_fd;
	/* 0 until the jail is attached. */
	uint64_t start;
	uint64_t most_cached;
	struct usage usage;
};

static bool samples_cpu_time(const struct limiter *limiter)
{
	return limiter->limits.cpu_time && !cgroup_means(limiter->cgroup, RESOURCE_CPU);
}

static bool samples_memory(const struct limiter *limiter)
{
	return limiter->limits.memory_bytes && !cgroup_means(limiter->cgroup, RESOURCE_MEMORY);
}

static bool takes_census(const struct limiter *limiter)
{
	return limiter->measure || samples_cpu_time(limiter) || samples_memory(limiter);
}

static int open_instruments(struct limiter *limiter)
{
	const struct limits *limits = &limiter->limits;

	if (!limiter->measure && !limits->timeout && !limits->cpu_time && !limits->memory_bytes)
		return 0;
	limiter->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (limiter->timer_fd < 0)
		return fail(negative_errno(), "cannot make a timer for the limits");
	limiter->census.proc_fd = open("/proc", O_PATH | O_CLOEXEC);
	return limiter->census.proc_fd < 0 ? fail(negative_errno(), "cannot open /proc") : 0;
}

int limits_prepare(const struct limits *limits, bool measure, struct limiter **result)
{
	struct limiter *limiter = xalloc(sizeof(*limiter));

	limiter->limits = *limits;
	limiter->measure = measure;
	limiter->timer_fd = limiter->census.proc_fd = -1;

	int rc = cgroup_make(limits, &limiter->cgroup);
	if (rc == 0)
		rc = open_instruments(limiter);
	if (rc < 0)
		limits_release(limiter);
	else
		*result = limiter;
	return rc;
}

/* Init inherited our own hard limit. Where that is lower, it stands. */
static int lower_rlimit(pid_t init, enum __rlimit_resource resource, rlim_t value)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) < 0)
		return negative_errno();
	limit.rlim_cur = limit.rlim_max = MIN(value, limit.rlim_max);
	return SYS(prlimit(init, resource, &limit, NULL));
}

static int set_rlimits(const struct limiter *limiter, pid_t init)
{
	uint64_t pids = limiter->limits.pids ? limiter->limits.pids : DEFAULT_PIDS;
	/* One more, for init. */
	int rc = lower_rlimit(init, RLIMIT_NPROC, MIN(pids, RLIM_INFINITY - 1) + 1);

	/* At 0 the kernel still pipes a core to the host's handler. At 1 it does not. */
	if (rc == 0)
		rc = lower_rlimit(init, RLIMIT_CORE, 1);
	return rc < 0 ? fail(rc, "cannot set the jail's resource limits") : 0;
}

/* How long the jail may run unobserved, or 0 for ever. */
static uint64_t safe_pause(const struct limiter *limiter)
{
	const struct limits *limits = &limiter->limits;
	uint64_t pause = LONGEST_PAUSE;

	if (samples_cpu_time(limiter) || samples_memory(limiter))
		return SHORTEST_PAUSE;
	if (limiter->measure || limits->memory_bytes)
		pause = MIN(pause, limiter->usage.wall_time / 32);
	else if (!limits->cpu_time)
		return 0;
	if (limits->cpu_time)
		pause = MIN(pause, (limits->cpu_time - limiter->usage.cpu_time) /
					   (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
	return MAX(pause, SHORTEST_PAUSE);
}

/* Setting the timer also makes it unreadable again. */
static int set_timer(const struct limiter *limiter, uint64_t when)
{
	struct itimerspec timer = { .it_value = timespec_of(when) };

	if (limiter->timer_fd >= 0 &&
	    timerfd_settime(limiter->timer_fd, TFD_TIMER_ABSTIME, &timer, NULL) < 0)
		return fail(negative_errno(), "cannot set the timer for the limits");
	return 0;
}

static int plan_next_look(const struct limiter *limiter, uint64_t cost_of_last)
{
	uint64_t pause = safe_pause(limiter);
	uint64_t when = pause ? monotonic_now() + MAX(pause, REST_FACTOR * cost_of_last) : 0;
	uint64_t deadline = limiter->start + limiter->limits.timeout;

	return set_timer(limiter,
			 limiter->limits.timeout && (!when || deadline < when) ? deadline : when);
}

int limits_attach(struct limiter *limiter, pid_t init)
{
	int rc = set_rlimits(limiter, init);

	if (rc == 0)
		rc = cgroup_admit(limiter->cgroup, init);
	if (rc == 0 && takes_census(limiter))
		rc = census_possible(limiter->census.proc_fd);
	if (rc < 0)
		return rc;
	limiter->census.init = init;
	limiter->start = monotonic_now();
	return plan_next_look(limiter, 0);
}

int limits_fd(const struct limiter *limiter)
{
	return limiter->timer_fd;
}

/* The first breach stands. */
static void note_breach(struct limiter *limiter, enum breach breach)
{
	if (limiter->usage.breach == BREACH_NONE)
		limiter->usage.breach = breach;
}

static void sample(struct limiter *limiter)
{
	struct usage *usage = &limiter->usage;

	census_take(&limiter->census);
	usage->cpu_time = MAX(usage->cpu_time, limiter->census.cpu_time);
	if (limiter->measure)
		footprint_update_peak(&limiter->census, &usage->peak_memory_bytes);
	if (samples_memory(limiter) &&
	    footprint_exceeds(&limiter->census, limiter->limits.memory_bytes,
			      &limiter->most_cached))
		note_breach(limiter, BREACH_MEMORY);
}

static int read_cgroup_and_judge(struct limiter *limiter)
{
	struct usage *usage = &limiter->usage;
	uint64_t cpu_time, kills = 0;
	int rc = cgroup_cpu_time(limiter->cgroup, &cpu_time);

	if (rc == 0)
		rc = cgroup_memory_kills(limiter->cgroup, &kills);
	usage->cpu_time = MAX(usage->cpu_time, cpu_time);
	usage->wall_time = limiter->start ? monotonic_now() - limiter->start : 0;
	if (kills)
		note_breach(limiter, BREACH_MEMORY);
	if (limiter->limits.cpu_time && usage->cpu_time >= limiter->limits.cpu_time)
		note_breach(limiter, BREACH_CPU_TIME);
	return rc;
}

/* CPU time, so that a busy host, which stretches each look, does not also stretch the pauses. */
static uint64_t own_cpu_time(void)
{
	return clock_now(CLOCK_THREAD_CPUTIME_ID);
}

int limits_check(struct limiter *limiter)
{
	if (limiter->timer_fd < 0 || !limiter->start)
		return BREACH_NONE;

	uint64_t before = own_cpu_time();
	if (takes_census(limiter))
		sample(limiter);

	int rc = read_cgroup_and_judge(limiter);
	if (limiter->limits.timeout && limiter->usage.wall_time >= limiter->limits.timeout)
		note_breach(limiter, BREACH_TIMEOUT);
	if (rc == 0)
		rc = limiter->usage.breach ? set_timer(limiter, 0)
					   : plan_next_look(limiter, own_cpu_time() - before);
	return rc < 0 ? rc : (int)limiter->usage.breach;
}

static uint64_t nanoseconds_in(struct timeval time)
{
	return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

static const char *means(const struct limiter *limiter, enum resource resource, const char *other)
{
	const char *cgroup = cgroup_means(limiter->cgroup, resource);

	return cgroup ? cgroup : other;
}

struct usage limits_finish(struct limiter *limiter, const struct rusage *reaped)
{
	const struct limits *limits = &limiter->limits;
	struct usage *usage = &limiter->usage;
	uint64_t largest = (uint64_t)reaped->ru_maxrss * KIB;

	usage->cpu_time = MAX(usage->cpu_time,
			      nanoseconds_in(reaped->ru_utime) + nanoseconds_in(reaped->ru_stime));
	usage->peak_memory_bytes = MAX(usage->peak_memory_bytes, largest);
	/* A process that passed the limit and ended between two looks still left its mark. */
	if (samples_memory(limiter) &&
	    largest > limits->memory_bytes + limiter->most_cached + UNSEEN_CACHE)
		note_breach(limiter, BREACH_MEMORY);
	/* The jail is over, so nothing is left to fail closed: the last figures that we have stand.
	 */
	if (read_cgroup_and_judge(limiter) < 0)
		error_clear();
	if (usage->breach == BREACH_MEMORY)
		usage->peak_memory_bytes = MAX(usage->peak_memory_bytes, limits->memory_bytes);
	usage->cpu_means = means(limiter, RESOURCE_CPU, limits->cpu_time ? "sampling" : NULL);
	usage->memory_means =
		means(limiter, RESOURCE_MEMORY, limits->memory_bytes ? "sampling" : NULL);
	usage->pids_means = means(limiter, RESOURCE_PIDS, "rlimit");
	return *usage;
}

void limits_release(struct limiter *limiter)
{
	if (!limiter)
		return;
	cgroup_remove(limiter->cgroup);
	census_release(&limiter->census);
	close_fd(&limiter->timer_fd);
	free(limiter);
}
