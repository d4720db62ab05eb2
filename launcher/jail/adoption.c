#include "launcher/jail/adoption.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/id_maps.h"
#include "common/scope.h"
#include "launcher/jail/process.h"

/* The shifted map, but with `owner` and root in each other's place. */
static char *swapped_map(uint32_t owner, uint32_t host, uint32_t count)
{
	if (owner == 0)
		return xformat("0 %u %u", host, count);
	if (owner >= count)
		return xformat("%u %u 1\n1 %u %u", owner, host, host + 1, count - 1);

	AUTO_FREE char *below = xformat("1 %u %u\n", host + 1, owner - 1);
	AUTO_FREE char *above =
		xformat("%u %u %u\n", owner + 1, host + owner + 1, count - owner - 1);
	return xformat("%u %u 1\n0 %u 1\n%s%s", owner, host, host + owner, owner > 1 ? below : "",
		       owner < count - 1 ? above : "");
}

/* A mount takes its id map from a user namespace, and only a process can make one. */
static int namespace_with_maps(const char *uid_map, const char *gid_map)
{
	pid_t parent = getpid();
	AUTO(process_end) pid_t holder = process_spawn(CLONE_NEWUSER);

	if (holder == 0) {
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
			pause();
		_exit(0);
	}

	AUTO_FREE char *path = xformat("/proc/%d/ns/user", holder);
	int rc = holder < 0 ? holder : id_maps_write(holder, false, uid_map, gid_map);
	return rc < 0 ? rc : SYS(open(path, O_RDONLY | O_CLOEXEC));
}

int adopt_mount(const struct identity *identity, int tree)
{
	struct stat top;

	if (fstat(tree, &top) < 0)
		return negative_errno();

	AUTO_FREE char *uids = swapped_map(top.st_uid, identity->host_uid, identity->count);
	AUTO_FREE char *gids = swapped_map(top.st_gid, identity->host_gid, identity->count);
	AUTO_CLOSE int mapping = namespace_with_maps(uids, gids);
	if (mapping < 0)
		return mapping;

	struct mount_attr change = { .attr_set = MOUNT_ATTR_IDMAP, .userns_fd = (unsigned)mapping };
	return SYS(mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof(change)));
}
