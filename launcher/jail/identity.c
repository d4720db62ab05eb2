#include "launcher/jail/identity.h"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/fsuid.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/jail/process.h"
#include "launcher/remedies.h"

struct range {
	uint32_t first, count;
};

struct ranges {
	struct range *items;
	size_t count;
};

static void ranges_release(struct ranges *ranges)
{
	free(ranges->items);
}

/* The ids that our own user namespace has. */
static int read_ranges(const char *map_path, struct ranges *ranges)
{
	AUTO_FREE char *map = NULL;
	ssize_t length = read_file_at(AT_FDCWD, map_path, 64 * KIB, &map);

	if (length < 0)
		return remedy(NEED_USER_NAMESPACE, fail((int)length, "cannot read %s", map_path));
	for (char *at = map; at[strspn(at, " \n")];) {
		uint32_t field[3];

		for (size_t i = 0; i < ARRAY_SIZE(field); i++)
			field[i] = (uint32_t)strtoul(at, &at, 10);
		APPEND(ranges->items, ranges->count, (struct range){ field[0], field[2] });
	}
	return 0;
}

/* The upper half of the longest range. */
static int spare_ids(const char *map_path, struct range *spare)
{
	AUTO(ranges_release) struct ranges own = { 0 };
	int rc = read_ranges(map_path, &own);

	for (size_t i = 0; i < own.count; i++) {
		struct range range = own.items[i];

		if (range.count / 2 > spare->count)
			*spare = (struct range){ range.first + range.count - range.count / 2,
						 range.count / 2 };
	}
	return rc;
}

static bool holds_capability(cap_value_t capability)
{
	cap_t held = cap_get_proc();
	cap_flag_value_t value = CAP_CLEAR;
	bool known = held && cap_get_flag(held, capability, CAP_EFFECTIVE, &value) == 0;

	cap_free(held);
	return known && value == CAP_SET;
}

/* We find our children in /proc by their pids, which must not name strangers there. */
static int check_proc(void)
{
	char self[16] = "";

	if (readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	    strtol(self, NULL, 10) == getpid())
		return 0;
	error_record(0, "/proc is missing, or is that of another pid namespace");
	error_hint("Mount it: mount -t proc proc /proc");
	return -ENOENT;
}

int identity_choose(struct identity *identity)
{
	struct range uids = { 0 }, gids = { 0 };
	uid_t uid = geteuid();
	gid_t gid = getegid();
	int rc = check_proc();

	*identity = (struct identity){
		.uid = uid, .host_uid = uid, .gid = gid, .host_gid = gid, .count = 1
	};
	if (rc == 0 && uid == 0)
		rc = spare_ids("/proc/self/uid_map", &uids)
			     ?: spare_ids("/proc/self/gid_map", &gids);
	/* Root of a namespace that has one id, as under `unshare -r`, is an ordinary user. */
	if (rc < 0 || uids.count == 0 || gids.count == 0)
		return rc;
	*identity = (struct identity){ .shifted = true,
				       .restricted = !holds_capability(CAP_SYS_ADMIN) ||
						     !holds_capability(CAP_DAC_READ_SEARCH),
				       .host_uid = uids.first,
				       .host_gid = gids.first,
				       .count = uids.count < gids.count ? uids.count : gids.count };
	return 0;
}

static int write_maps(pid_t pid, bool deny_groups, const char *uid_map, const char *gid_map)
{
	AUTO_FREE char *path = pid ? xformat("/proc/%d", pid) : xstrdup("/proc/self");
	AUTO_CLOSE int dir = SYS(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
	int rc = dir < 0 ? dir : write_file_at(dir, "uid_map", uid_map);

	if (rc == 0 && deny_groups)
		rc = write_file_at(dir, "setgroups", "deny");
	if (rc == 0)
		rc = write_file_at(dir, "gid_map", gid_map);
	if (rc < 0)
		return remedy(NEED_USER_NAMESPACE, fail(rc, "cannot map ids in a user namespace"));
	return 0;
}

int identity_map(const struct identity *identity, pid_t pid)
{
	AUTO_FREE char *uids =
		xformat("%u %u %u", identity->uid, identity->host_uid, identity->count);
	AUTO_FREE char *gids =
		xformat("%u %u %u", identity->gid, identity->host_gid, identity->count);

	return write_maps(pid, !identity->shifted, uids, gids);
}

static int unchanged_map(const char *map_path, char **map)
{
	AUTO(ranges_release) struct ranges own = { 0 };
	int rc = read_ranges(map_path, &own);

	*map = xstrdup("");
	for (size_t i = 0; i < own.count; i++) {
		AUTO_FREE char *earlier = *map;

		*map = xformat("%s%u %u %u\n", earlier, own.items[i].first, own.items[i].first,
			       own.items[i].count);
	}
	return rc;
}

int identity_map_unchanged(pid_t pid)
{
	AUTO_FREE char *uids = NULL, *gids = NULL;
	int rc = unchanged_map("/proc/self/uid_map", &uids)
			 ?: unchanged_map("/proc/self/gid_map", &gids);

	return rc < 0 ? rc : write_maps(pid, false, uids, gids);
}

int identity_map_nested(const struct identity *identity, pid_t pid)
{
	struct identity same = *identity;

	same.host_uid = same.uid;
	same.host_gid = same.gid;
	return identity_map(&same, pid);
}

int identity_assume(const struct identity *identity)
{
	if (!identity->shifted)
		return 0;
	if (setgroups(0, NULL) < 0 || setresgid(identity->gid, identity->gid, identity->gid) < 0 ||
	    setresuid(identity->uid, identity->uid, identity->uid) < 0 ||
	    /* The change gave our files in /proc, the id maps of a child among them, to root. */
	    prctl(PR_SET_DUMPABLE, 1) < 0)
		return fail(negative_errno(), "cannot take the jail's ids");
	return 0;
}

int identity_assume_for_files(const struct identity *identity)
{
	if (!identity->shifted)
		return 0;
	/* These calls report only the earlier id, so a second call tells how the first went. */
	setfsgid(identity->host_gid);
	setfsuid(identity->host_uid);
	if ((gid_t)setfsgid(identity->host_gid) != identity->host_gid ||
	    (uid_t)setfsuid(identity->host_uid) != identity->host_uid)
		return fail(-EPERM, "cannot take the jail's ids for reading its memory");
	return 0;
}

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
	int rc = holder < 0 ? holder : write_maps(holder, false, uid_map, gid_map);
	return rc < 0 ? rc : SYS(open(path, O_RDONLY | O_CLOEXEC));
}

int identity_adopt_mount(const struct identity *identity, int tree)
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
