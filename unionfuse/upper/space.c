#include "unionfuse/upper/space.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/param.h>
#include <sys/vfs.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "common/tree.h"
#include "common/units.h"

enum {
	/* Without it a limit in bytes would allow any number of empty files. */
	INODE_COST = 512,
	DIRECTORY_COST = 4096,
	PAGE = 4096,
	SLACK_SHARE = 64,
	MOST_RESERVED_INODES = 16384,
	MOST_RESERVED_BYTES = 4 * MIB,
};

int space_open(struct space *space, int upper_fd, uint64_t limit)
{
	struct statfs info;

	if (fstatfs(upper_fd, &info) < 0)
		return negative_errno();
	*space = (struct space){ upper_fd, info.f_type == TMPFS_MAGIC, limit, .measured = !limit };
	return 0;
}

int64_t space_cost(const struct stat *st)
{
	return S_ISDIR(st->st_mode) ? DIRECTORY_COST : INODE_COST + st->st_blocks * 512;
}

static int add_up(void *total, int dir_fd, const char *name, bool is_directory)
{
	struct stat st;

	if (fstatat(dir_fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? 0 : negative_errno();
	/* Each name of a file bears its share. */
	*(int64_t *)total += space_cost(&st) / (is_directory ? 1 : (int64_t)MAX(st.st_nlink, 1));
	return 0;
}

int space_measure(struct space *space)
{
	int64_t total = 0;

	if (space->measured)
		return 0;

	int rc = walk_contents(space->fd, add_up, &total);
	space->used = total;
	space->measured = rc == 0;
	return rc;
}

static uint64_t less(uint64_t have, uint64_t take)
{
	return have > take ? have - take : 0;
}

static uint64_t room(const struct space *space, const struct statfs *info)
{
	uint64_t bytes = UINT64_MAX, unit = (uint64_t)info->f_bsize;

	if (info->f_blocks > 0) {
		uint64_t reserve = MIN(info->f_blocks * unit / 16, MOST_RESERVED_BYTES);

		bytes = less(info->f_bavail * unit, space->in_memory ? 0 : reserve);
	}
	if (!space->limit)
		return bytes;

	int64_t used = space->used;
	return MIN(bytes, less(space->limit, used > 0 ? (uint64_t)used : 0));
}

static uint64_t spare_inodes(const struct statfs *info)
{
	if (info->f_files == 0)
		return UINT64_MAX / PAGE;
	return less(info->f_ffree, MIN(info->f_files / 4, MOST_RESERVED_INODES));
}

/* Each claim counts as a page at least, and so does an inode: one number bounds both. */
static int survey(struct space *space, struct statfs *info)
{
	if (fstatfs(space->fd, info) < 0)
		return negative_errno();

	uint64_t spare = MIN(room(space, info), spare_inodes(info) * PAGE);
	space->slack = (int64_t)MIN(spare / SLACK_SHARE, MOST_RESERVED_BYTES / 4);
	return 0;
}

static bool within_slack(struct space *space, uint64_t bytes)
{
	int64_t cost = (int64_t)MIN(bytes, MOST_RESERVED_BYTES) + PAGE;

	return atomic_fetch_sub(&space->slack, cost) > cost;
}

uint64_t space_for_data(struct space *space)
{
	struct statfs info;

	return survey(space, &info) < 0 ? 0 : room(space, &info);
}

uint64_t space_claim(struct space *space, uint64_t bytes)
{
	return within_slack(space, bytes) ? bytes : space_for_data(space);
}

int space_for_entry(struct space *space, uint64_t bytes)
{
	struct statfs info;

	if (within_slack(space, bytes))
		return 0;

	int rc = survey(space, &info);
	if (rc < 0)
		return rc;
	if (!space->in_memory || space->limit)
		bytes += INODE_COST;
	return spare_inodes(&info) == 0 || room(space, &info) < bytes ? -ENOSPC : 0;
}

void space_charge(struct space *space, int64_t bytes)
{
	space->used += bytes;
}
