#include "launcher/limits/census.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <uthash.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/tree.h"
#include "common/units.h"

/*
 * A child's time passes to the parent that waits for it, and is lost when the parent ignores
 * SIGCHLD. So we also add up what we saw each process use itself, and believe the larger sum.
 */
struct known_process {
	pid_t pid;
	uint64_t birth, cpu_time;
	bool counted;
	UT_hash_handle hh;
};

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
	STAT_STATE = 3,
	STAT_CHILDREN_USER_TIME = 16,
	STAT_CHILDREN_SYSTEM_TIME = 17,
	STAT_THREADS = 20,
	STAT_BIRTH = 22,
};

struct process {
	char state;
	uint64_t fields[STAT_BIRTH + 1];
};

char *census_read(const struct census *census, pid_t pid, const char *name)
{
	AUTO_FREE char *path = xformat("%d/%s", pid, name);
	char *text;

	return read_file_at(census->proc_fd, path, 64 * MIB, &text) < 0 ? NULL : text;
}

int census_possible(int proc_fd)
{
	AUTO_FREE char *own = xformat("self/task/%d/children", getpid());

	if (faccessat(proc_fd, own, R_OK, 0) == 0)
		return 0;
	error_record(errno, "cannot follow the jail's processes through /proc/%s", own);
	error_hint(
		"That takes a kernel with CONFIG_PROC_CHILDREN, and this pid namespace's /proc.");
	return -EOPNOTSUPP;
}

static bool read_process(const struct census *census, pid_t pid, struct process *process)
{
	AUTO_FREE char *text = census_read(census, pid, "stat");
	/* The name before it is the program's to choose, and may hold anything. */
	char *at = text ? strrchr(text, ')') : NULL;

	if (!at || strlen(at) < sizeof(") S"))
		return false;
	process->state = at[2];
	at += strlen(") S");
	for (int field = STAT_STATE + 1; field <= STAT_BIRTH; field++)
		process->fields[field] = strtoull(at, &at, 10);
	return true;
}

/* Of all its threads, and finer than the ticks in /proc. 0 when it is gone. */
static uint64_t own_cpu_time(pid_t pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) == 0 ? clock_now(clock) : 0;
}

/* NULL when this census has counted it already, which a change of parent can bring about. */
static struct known_process *recognise(struct census *census, pid_t pid, uint64_t birth)
{
	struct known_process *known;

	HASH_FIND_INT(census->known, &pid, known);
	if (!known) {
		known = xalloc(sizeof(*known));
		known->pid = pid;
		HASH_ADD_INT(census->known, pid, known);
	}
	if (known->counted)
		return NULL;
	if (known->birth != birth)
		known->cpu_time = 0;
	known->birth = birth;
	known->counted = true;
	return known;
}

struct family {
	struct census *census;
	pid_t pid;
	size_t index;
	bool leader_exited;
};

static void enlist_children(struct family *family, pid_t thread)
{
	struct census *census = family->census;
	AUTO_FREE char *name = xformat("task/%d/children", thread);
	AUTO_FREE char *children = census_read(census, family->pid, name);
	pid_t child;

	if (family->leader_exited)
		census->residents[family->index].thread = thread;
	for (char *at = children; at && (child = (pid_t)strtol(at, &at, 10)) > 0;)
		APPEND(census->residents, census->count,
		       (struct resident){ child, census->residents[family->index].thread });
}

static int visit_thread(void *context, const struct dirent64 *entry)
{
	enlist_children(context, (pid_t)strtol(entry->d_name, NULL, 10));
	return 0;
}

/* Returns the time of the process and of the children that it has waited for. */
static uint64_t visit_process(struct census *census, size_t index)
{
	pid_t pid = census->residents[index].thread;
	struct process process;
	struct known_process *known = read_process(census, pid, &process)
					      ? recognise(census, pid, process.fields[STAT_BIRTH])
					      : NULL;
	if (!known) {
		census->residents[index].thread = 0;
		return 0;
	}

	uint64_t own = MAX(own_cpu_time(pid), known->cpu_time);
	census->cpu_time_of_known += own - known->cpu_time;
	known->cpu_time = own;

	struct family family = { census, pid, index, process.state == 'Z' };
	if (process.fields[STAT_THREADS] > 1) {
		AUTO_FREE char *path = xformat("%d/task", pid);
		AUTO_CLOSE int threads = openat(census->proc_fd, path, O_PATH | O_CLOEXEC);

		/* This fails only for a process that has just gone. */
		(void)scan_directory(threads, visit_thread, &family);
	} else {
		enlist_children(&family, pid);
	}

	uint64_t ticks =
		process.fields[STAT_CHILDREN_USER_TIME] + process.fields[STAT_CHILDREN_SYSTEM_TIME];
	return own + ticks * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

/* One that was merely missed stays known, or its time would be added again. */
static void forget_the_dead(struct census *census)
{
	struct known_process *known, *next;

	HASH_ITER(hh, census->known, known, next) {
		if (known->counted || own_cpu_time(known->pid)) {
			known->counted = false;
		} else {
			HASH_DEL(census->known, known);
			free(known);
		}
	}
}

void census_take(struct census *census)
{
	uint64_t of_the_living = 0;
	size_t kept = 0;

	free(take_pointer(&census->residents));
	census->count = 0;
	APPEND(census->residents, census->count, (struct resident){ .thread = census->init });
	/* Parents first: a child that is reaped meanwhile is then missed, and not counted twice. */
	for (size_t i = 0; i < census->count; i++) {
		of_the_living += visit_process(census, i);
		if (census->residents[i].thread)
			census->residents[kept++] = census->residents[i];
	}
	census->count = kept;
	forget_the_dead(census);
	census->cpu_time = MAX(census->cpu_time, MAX(of_the_living, census->cpu_time_of_known));
}

void census_release(struct census *census)
{
	struct known_process *known = census->known;

	HASH_CLEAR(hh, census->known);
	while (known) {
		struct known_process *next = known->hh.next;

		free(known);
		known = next;
	}
	free(census->residents);
	close_fd(&census->proc_fd);
}
