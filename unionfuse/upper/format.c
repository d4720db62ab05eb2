/* Opening an upper layer: the lock, the version, and what a killed server left behind. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <time.h>

#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/tree.h"
#include "common/units.h"
#include "unionfuse/upper/intent.h"

#define VERSION_FILE "version"
#define VERSION "1\n"

/* umount returns before the server has heard of it, so a remount may find the lock still held. */
#define LOCK_PATIENCE (1500 * MILLISECOND)

static int take_lock(int fd)
{
	const struct timespec pause = { .tv_nsec = MILLISECOND };
	uint64_t deadline = monotonic_now() + LOCK_PATIENCE;

	while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
		if (errno != EWOULDBLOCK)
			return fail(negative_errno(), "cannot lock the upper layer");
		if (monotonic_now() > deadline)
			return refuse(-EBUSY, "the upper layer is in use by another mount");
		(void)nanosleep(&pause, NULL);
	}
	return 0;
}

/* What the root would hand down must not reach files whose attributes we answer for. */
static int disinherit(int fd)
{
	struct stat st;

	if (fstat(fd, &st) < 0 || (st.st_mode & S_ISGID && fchmod(fd, st.st_mode & 01777) < 0))
		return negative_errno();

	int rc = SYS(fremovexattr(fd, "system.posix_acl_default"));
	return rc == -ENODATA || rc == -EOPNOTSUPP || rc == -EPERM ? 0 : rc;
}

static int open_part(const struct upper *upper, int dir_fd, const char *name, int *fd)
{
	if (dir_fd < 0)
		return 0;
	if (upper->writable && mkdirat(dir_fd, name, 0700) < 0 && errno != EEXIST)
		return fail(negative_errno(), "cannot write to the upper layer");
	*fd = open_beneath(dir_fd, name, O_RDONLY | O_DIRECTORY);
	if (*fd < 0 && (upper->writable || *fd != -ENOENT))
		return fail(*fd, "cannot open %s in the upper layer", name);
	return 0;
}

/* Returns 1 if the layer has no version yet. */
static int check_version(const struct upper *upper)
{
	AUTO_FREE char *version = NULL;
	ssize_t length = upper->bookkeeping_fd < 0
				 ? -ENOENT
				 : read_file_at(upper->bookkeeping_fd, VERSION_FILE, 64, &version);

	if (length < 0)
		return length == -ENOENT
			       ? 1
			       : fail((int)length, "cannot read the upper layer's version");
	if (strcmp(version, VERSION) == 0)
		return 0;
	error_record(0, "the upper layer has format version %.*s, which this release cannot read",
		     (int)strcspn(version, "\n"), version);
	error_hint("Open it with the release that wrote it, or a later one.");
	return -EPROTO;
}

static int open_bookkeeping(struct upper *upper)
{
	int rc = open_part(upper, upper->fd, BOOKKEEPING, &upper->bookkeeping_fd);
	int unversioned = rc < 0 ? rc : check_version(upper);

	rc = unversioned < 0 ? unversioned : 0;
	if (rc == 0)
		rc = open_part(upper, upper->bookkeeping_fd, "index", &upper->index.fd);
	if (rc == 0)
		rc = open_part(upper, upper->bookkeeping_fd, "stage", &upper->stage_fd);
	if (rc == 0)
		rc = open_part(upper, upper->bookkeeping_fd, "extra", &upper->extra_fd);
	if (rc < 0)
		return rc;

	rc = index_load(&upper->index);
	if (rc == 0 && upper->writable)
		rc = upper_recover(upper);
	if (rc == 0 && upper->writable && unversioned)
		rc = upper_write_file(upper, upper->bookkeeping_fd, VERSION_FILE, VERSION,
				      strlen(VERSION));
	return rc < 0 ? fail(rc, "cannot load the upper layer's bookkeeping") : 0;
}

int upper_open(const struct union_config *config, struct upper *upper)
{
	*upper = (struct upper){
		.fd = -1,
		.bookkeeping_fd = -1,
		.stage_fd = -1,
		.extra_fd = -1,
		.index.fd = -1,
		.uid = geteuid(),
		.gid = getegid(),
	};
	if (config->upper_fd < 0)
		return 0;

	upper->writable = !config->inspect;
	upper->fd = open_beneath(config->upper_fd, "", O_RDONLY | O_DIRECTORY);

	int rc = upper->fd < 0 ? upper->fd
			       : space_open(&upper->space, upper->fd, config->upper_limit);
	if (rc < 0)
		return fail(rc, "cannot open the upper layer");
	if (!upper->writable)
		return open_bookkeeping(upper);

	rc = take_lock(upper->fd);
	if (rc < 0)
		return rc;
	rc = disinherit(upper->fd);
	if (rc < 0)
		return fail(rc, "cannot prepare the upper layer");

	KEEP_TIMES(upper->fd);
	rc = open_bookkeeping(upper);
	upper->leave_plain = rc == 0 && config->leave_plain;
	return rc;
}

bool upper_is_used(const struct upper *upper)
{
	return upper->fd >= 0 && directory_has_entries(upper->fd, BOOKKEEPING) != 0;
}

/* Whether the records say no more than which base file each copy came from. */
static bool is_plain(const struct upper *upper)
{
	for (struct record *at = upper->index.by_upper; at; at = at->by_upper.next)
		if (is_shared(at) || at->facts.mode != stored_mode(at->facts.mode) ||
		    at->facts.uid != upper->uid || at->facts.gid != upper->gid)
			return false;
	return directory_has_entries(upper->extra_fd, NULL) == 0;
}

void upper_close(struct upper *upper)
{
	if (upper->leave_plain && is_plain(upper)) {
		KEEP_TIMES(upper->fd);

		(void)remove_tree(upper->fd, BOOKKEEPING);
	}
	index_unload(&upper->index);
	close_fd(&upper->index.fd);
	close_fd(&upper->extra_fd);
	close_fd(&upper->stage_fd);
	close_fd(&upper->bookkeeping_fd);
	close_fd(&upper->fd);
}
