/* The union as a whole: opening and closing it, and how full it is. */
#include <sys/param.h>

#include "common/alloc.h"
#include "common/error.h"
#include "unionfuse/core/node.h"
#include "unionfuse/edit.h"

static int open_root(struct unionfs *fs)
{
	struct place *place = fs->base.root;
	struct node *root = node_new(fs, key_at(NULL, ""), NULL, "", S_IFDIR);

	fs->root = root;
	root->ino = place->ino;
	root->born = place->born;
	root->dir->place = place_hold(place);
	root->read_only = place->match.verdict.read_only;
	root->frozen = place->match.verdict.frozen;
	root->in_upper = upper_is_used(&fs->upper);

	int rc = root->in_upper ? upper_read_mark(fs->upper.fd, &root->record) : 0;
	return rc < 0 ? fail(rc, "cannot read the root of the upper layer") : 0;
}

int union_open(const struct union_config *config, struct unionfs **result)
{
	struct unionfs *fs = xalloc(sizeof(*fs));

	*fs = (struct unionfs){
		.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
		.copied = PTHREAD_COND_INITIALIZER,
		.config = *config,
		.watchlist = { .inotify_fd = -1, .wake_fd = -1 },
	};
	handles_prepare();

	int rc = upper_open(config, &fs->upper);
	if (rc == 0)
		rc = base_open(config, &fs->base);
	if (rc == 0)
		rc = open_root(fs);
	if (rc < 0)
		union_close(fs);
	else
		*result = fs;
	return rc;
}

void union_close(struct unionfs *fs)
{
	if (!fs)
		return;
	{
		LOCKED(fs);

		nodes_free(fs);
	}
	upper_close(&fs->upper);
	base_close(&fs->base);
	close_fd(&fs->watchlist.inotify_fd);
	free(fs);
}

struct node *union_root(struct unionfs *fs)
{
	return fs->root;
}

int union_statvfs(struct unionfs *fs, struct statvfs *result)
{
	LOCKED(fs);
	struct space *space = &fs->upper.space;
	int fd = fs->upper.fd >= 0 ? fs->upper.fd : fs->base.fds[0];
	int rc = WITHOUT_LOCK(fs, SYS(fstatvfs(fd, result)));

	result->f_namemax = NAME_MAX;
	if (rc < 0 || !fs->upper.writable)
		return rc;

	rc = space_measure(space);
	if (space->limit)
		result->f_blocks = MIN(result->f_blocks, space->limit / result->f_frsize);
	result->f_bavail = MIN(result->f_bavail, space_for_data(space) / result->f_frsize);
	if (space->limit)
		result->f_bfree = result->f_bavail;
	return rc;
}
