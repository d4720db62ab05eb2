#include "launcher/limits/cgroup.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "common/units.h"
#include "launcher/limits/figures.h"
#include "launcher/limits/janitor.h"

#define NAME_PREFIX "unionjail-"

static const struct dialect {
	const char *means, *memory_limit, *swap_limit, *memory_events, *cpu_file, *cpu_key;
	uint64_t cpu_unit;
	bool swap_limit_includes_memory;
} dialects[CGROUP_VERSION_COUNT] = {
	[CGROUP_V1] = { "cgroup-v1", "memory.limit_in_bytes", "memory.memsw.limit_in_bytes",
			"memory.oom_control", "cpuacct.usage", "", 1, true },
	[CGROUP_V2] = { "cgroup-v2", "memory.max", "memory.swap.max", "memory.events", "cpu.stat",
			"usage_usec ", MICROSECOND, false },
};

/* All by resource. Resources in one hierarchy have the same path. */
struct cgroup {
	char *paths[RESOURCE_COUNT];
	const struct dialect *dialects[RESOURCE_COUNT];
	/* The directory, or -1 for a resource that is not controlled. */
	int fds[RESOURCE_COUNT];
	/* Opened early: the kernel checks a move against the credentials of whoever opened it. */
	int procs_fds[RESOURCE_COUNT];
	struct janitor janitor;
};

/* A live jail keeps its directory locked. One that is not lost its supervisor and its janitor. */
static int remove_if_abandoned(void *context, const struct dirent64 *entry)
{
	const int *parent_fd = context;

	if (strncmp(entry->d_name, NAME_PREFIX, strlen(NAME_PREFIX)) != 0)
		return 0;

	const char *id = entry->d_name + strlen(NAME_PREFIX);
	if (strlen(id) != 16 || strspn(id, "0123456789abcdef") != 16)
		return 0;

	AUTO_CLOSE int fd = openat(*parent_fd, entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
		(void)unlinkat(*parent_fd, entry->d_name, AT_REMOVEDIR);
	return 0;
}

static void remove_abandoned_siblings(int fd)
{
	AUTO_CLOSE int parent_fd = openat(fd, "..", O_PATH | O_CLOEXEC);

	if (parent_fd >= 0)
		(void)scan_directory(parent_fd, remove_if_abandoned, &parent_fd);
}

/* Until the lock is taken, another jail may take the directory for abandoned and remove it. */
static int make_locked(const char *path, int *procs_fd)
{
	for (int attempt = 0; attempt < 32; attempt++) {
		if (mkdir(path, 0700) < 0 && errno != EEXIST)
			return negative_errno();

		AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (fd < 0 || flock(fd, LOCK_SH) < 0)
			continue;
		*procs_fd = openat(fd, "cgroup.procs", O_WRONLY | O_CLOEXEC);
		if (*procs_fd >= 0)
			return take_fd(&fd);
	}
	return negative_errno();
}

static int write_figure(int dir_fd, const char *name, uint64_t figure)
{
	AUTO_FREE char *text = xformat("%" PRIu64, figure);

	return write_file_at(dir_fd, name, text);
}

static int limit_memory(int fd, const struct dialect *dialect, uint64_t bytes)
{
	uint64_t swap_kib;
	int rc = write_figure(fd, dialect->memory_limit, bytes);

	if (rc == 0)
		rc = write_figure(fd, dialect->swap_limit,
				  dialect->swap_limit_includes_memory ? bytes : 0);
	/* A kernel that does not account for swap has no such file, which matters only with swap.
	 */
	if (rc == -ENOENT && read_figure(AT_FDCWD, "/proc/meminfo", "SwapTotal:", &swap_kib) == 0)
		return swap_kib ? rc : 0;
	return rc;
}

static int take_on(struct cgroup *cgroup, enum resource resource, const struct limits *limits)
{
	AUTO_CLOSE int procs_fd = -1;
	AUTO_CLOSE int fd = make_locked(cgroup->paths[resource], &procs_fd);
	int rc = MIN(fd, 0);

	if (rc == 0 && resource == RESOURCE_MEMORY)
		rc = limit_memory(fd, cgroup->dialects[resource], limits->memory_bytes);
	if (rc == 0 && resource == RESOURCE_PIDS) /* One more, for init. */
		rc = write_figure(fd, "pids.max", MIN(limits->pids, MOST_PIDS - 1) + 1);
	if (rc < 0)
		return rc;
	remove_abandoned_siblings(fd);
	cgroup->fds[resource] = take_fd(&fd);
	cgroup->procs_fds[resource] = take_fd(&procs_fd);
	return 0;
}

/* A cgroup that the user named has to work. Any other may give way to the other means. */
static int give_way(int rc)
{
	const char *named = getenv(CGROUP_VARIABLE);

	if (!named || !*named)
		return 0;
	error_record(-rc, "cannot hold the limits in the cgroup %s", named);
	error_hint(CGROUP_VARIABLE
		   " must name a cgroup (v2) that you may move processes into, with "
		   "memory and pids in its cgroup.subtree_control.");
	return rc;
}

static int choose_paths(struct cgroup *cgroup, const struct limits *limits)
{
	const uint64_t wanted[RESOURCE_COUNT] = {
		[RESOURCE_CPU] = limits->cpu_time,
		[RESOURCE_MEMORY] = limits->memory_bytes,
		[RESOURCE_PIDS] = limits->pids,
	};
	AUTO_FREE char *name = random_name(NAME_PREFIX);
	int chosen = 0;

	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
		enum cgroup_version version;
		AUTO_FREE char *parent =
			wanted[resource] ? hierarchy_parent(resource, &version) : NULL;

		if (parent) {
			cgroup->paths[resource] = path_join(parent, name);
			cgroup->dialects[resource] = &dialects[version];
			chosen++;
		} else if (wanted[resource] && give_way(-EOPNOTSUPP) < 0) {
			return -EOPNOTSUPP;
		}
	}
	return chosen;
}

int cgroup_make(const struct limits *limits, struct cgroup **result)
{
	struct cgroup *cgroup = *result = xalloc(sizeof(*cgroup));

	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
		cgroup->fds[resource] = cgroup->procs_fds[resource] = -1;

	int rc = choose_paths(cgroup, limits);
	if (rc <= 0)
		return rc;
	rc = janitor_start(&cgroup->janitor, cgroup->paths, RESOURCE_COUNT);
	if (rc < 0)
		return fail(rc, "cannot start the process that removes the jail's cgroup");
	for (enum resource resource = 0; resource < RESOURCE_COUNT && rc == 0; resource++) {
		if (cgroup->paths[resource])
			rc = take_on(cgroup, resource, limits);
		if (rc < 0)
			rc = give_way(rc);
	}
	return rc;
}

static void let_go(struct cgroup *cgroup, enum resource resource)
{
	close_fd(&cgroup->fds[resource]);
	close_fd(&cgroup->procs_fds[resource]);
}

void cgroup_remove(struct cgroup *cgroup)
{
	janitor_finish(&cgroup->janitor);
	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
		let_go(cgroup, resource);
		free(cgroup->paths[resource]);
	}
	free(cgroup);
}

const char *cgroup_means(const struct cgroup *cgroup, enum resource resource)
{
	return cgroup->fds[resource] < 0 ? NULL : cgroup->dialects[resource]->means;
}

int cgroup_admit(struct cgroup *cgroup, pid_t pid)
{
	AUTO_FREE char *text = xformat("%d", pid);

	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
		int fd = cgroup->procs_fds[resource];
		int rc = fd < 0 ? 0 : write_all(fd, text, strlen(text));

		if (rc < 0 && give_way(rc) < 0)
			return rc;
		if (rc < 0)
			let_go(cgroup, resource);
	}
	return 0;
}

static int read_own(int fd, const char *file, const char *key, uint64_t *figure)
{
	int rc = read_figure(fd, file, key, figure);

	return rc < 0 ? fail(rc, "cannot read %s of the jail's cgroup", file) : 0;
}

int cgroup_cpu_time(const struct cgroup *cgroup, uint64_t *nanoseconds)
{
	const struct dialect *dialect = cgroup->dialects[RESOURCE_CPU];
	int fd = cgroup->fds[RESOURCE_CPU];

	*nanoseconds = 0;
	if (fd < 0)
		return 0;

	int rc = read_own(fd, dialect->cpu_file, dialect->cpu_key, nanoseconds);
	*nanoseconds *= dialect->cpu_unit;
	return rc;
}

int cgroup_memory_kills(const struct cgroup *cgroup, uint64_t *count)
{
	int fd = cgroup->fds[RESOURCE_MEMORY];

	*count = 0;
	if (fd < 0)
		return 0;
	return read_own(fd, cgroup->dialects[RESOURCE_MEMORY]->memory_events, "oom_kill ", count);
}
