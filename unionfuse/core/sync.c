/* fsync. A file that existed before must not be lost to a copy-up that the program cannot see. */
#include <dirent.h>
#include <fcntl.h>

#include "unionfuse/core/locate.h"
#include "unionfuse/edit.h"

/* May let go. */
static int sync_one(struct unionfs *fs, struct node *node, bool data_only)
{
	AUTO_SPOT struct spot spot;
	int rc = spot_of_node(fs, node, &spot);
	AUTO_CLOSE int fd = rc < 0 ? rc : spot_open(&spot, O_RDONLY);

	return fd < 0 ? fd : WITHOUT_LOCK(fs, SYS(data_only ? fdatasync(fd) : fsync(fd)));
}

bool union_syncs(const struct unionfs *fs)
{
	return fs->upper.writable && !fs->upper.space.in_memory;
}

int union_fsync(struct unionfs *fs, struct node *node, bool data_only)
{
	LOCKED(fs);

	if (!node->in_upper || !union_syncs(fs) || (node->type != DT_REG && !node->dir))
		return 0;

	int rc = sync_one(fs, node, data_only);
	if (rc == 0 && !node->dir && node->record && (node->unsynced || !data_only))
		rc = WITHOUT_LOCK(fs, SYS(fsync(fs->upper.index.fd)));

	AUTO_HELD struct held at = node_hold(fs, node);
	while (rc == 0 && at.node->unsynced && !at.node->detached) {
		struct held parent = node_hold(fs, at.node->parent);

		rc = sync_one(fs, parent.node, false);
		at.node->unsynced = rc < 0;
		held_drop(&at);
		at = parent;
	}
	return fs_check_full(fs, rc);
}
