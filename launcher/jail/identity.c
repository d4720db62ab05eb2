#include "launcher/jail/identity.h"

#include <grp.h>
#include <sys/capability.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/id_maps.h"
#include "common/scope.h"
#include "launcher/remedies.h"

static int read_ranges(const char *map_path, struct id_ranges *ranges)
{
	int rc = id_ranges_read(map_path, ranges);

	return rc < 0 ? remedy(NEED_USER_NAMESPACE, fail(rc, "cannot read %s", map_path)) : 0;
}

/* The upper half of the longest range. */
static int spare_ids(const char *map_path, struct id_range *spare)
{
	AUTO(id_ranges_release) struct id_ranges own = { 0 };
	int rc = read_ranges(map_path, &own);

	for (size_t i = 0; i < own.count; i++) {
		struct id_range range = own.items[i];

		if (range.count / 2 > spare->count)
			*spare = (struct id_range){ range.first + range.count - range.count / 2,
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
	struct id_range uids = { 0 }, gids = { 0 };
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
	int rc = id_maps_write(pid, deny_groups, uid_map, gid_map);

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
	AUTO(id_ranges_release) struct id_ranges own = { 0 };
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
