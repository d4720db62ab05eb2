#include "tracer/proc.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"

/* The NS lines have a number for each nested pid namespace, the innermost last. */
static pid_t last_number(const char *status, const char *label)
{
	const char *line = strstr(status, label);

	if (!line)
		return 0;

	const char *end = strchrnul(line + 1, '\n');
	const char *tab = memrchr(line, '\t', (size_t)(end - line));
	return tab ? (pid_t)strtol(tab, NULL, 10) : 0;
}

struct task_ids proc_task_ids(pid_t tid)
{
	AUTO_FREE char *path = xformat("/proc/%d/status", tid), *status = NULL;

	if (read_file_at(AT_FDCWD, path, MIB, &status) < 0)
		return (struct task_ids){ 0 };

	pid_t leader = last_number(status, "\nTgid:");
	return (struct task_ids){ .pid = last_number(status, "\nNStgid:"),
				  .tid = last_number(status, "\nNSpid:"),
				  .elder =
					  leader != tid ? leader : last_number(status, "\nPPid:") };
}

/* For a file in another mount namespace, the kernel gives the path from that namespace's root. */
char *proc_path_of(pid_t tid, int fd)
{
	AUTO_FREE char *link =
		fd == AT_FDCWD ? xformat("/proc/%d/cwd", tid) : xformat("/proc/%d/fd/%d", tid, fd);
	AUTO_FREE char *path = NULL;

	return read_link_at(AT_FDCWD, link, &path) == 0 && path[0] == '/' ? take_pointer(&path)
									  : NULL;
}

char *proc_start_of(pid_t tid, const struct call *call, int arg)
{
	bool has_dirfd = arg > 0 && call->syscall->args[arg - 1] == ARG_DIRFD;

	return proc_path_of(tid, has_dirfd ? (int)call->args[arg - 1] : AT_FDCWD);
}
