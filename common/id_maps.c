#include "common/id_maps.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"

int id_ranges_read(const char *map_path, struct id_ranges *ranges)
{
	AUTO_FREE char *map = NULL;
	ssize_t length = read_file_at(AT_FDCWD, map_path, 64 * KIB, &map);

	if (length < 0)
		return (int)length;
	for (char *at = map; at[strspn(at, " \n")];) {
		uint32_t field[3];

		for (size_t i = 0; i < ARRAY_SIZE(field); i++)
			field[i] = (uint32_t)strtoul(at, &at, 10);
		APPEND(ranges->items, ranges->count, (struct id_range){ field[0], field[2] });
	}
	return 0;
}

void id_ranges_release(struct id_ranges *ranges)
{
	free(ranges->items);
}

int id_maps_write(pid_t pid, bool deny_groups, const char *uid_map, const char *gid_map)
{
	AUTO_FREE char *path = pid ? xformat("/proc/%d", pid) : xstrdup("/proc/self");
	AUTO_CLOSE int dir = SYS(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
	int rc = dir < 0 ? dir : write_file_at(dir, "uid_map", uid_map);

	if (rc == 0 && deny_groups)
		rc = write_file_at(dir, "setgroups", "deny");
	return rc < 0 ? rc : write_file_at(dir, "gid_map", gid_map);
}

int unshare_as_self(int others)
{
	AUTO_FREE char *uid_map = xformat("%u %u 1", geteuid(), geteuid());
	AUTO_FREE char *gid_map = xformat("%u %u 1", getegid(), getegid());

	return SYS(unshare(CLONE_NEWUSER | others)) ?: id_maps_write(0, true, uid_map, gid_map);
}
