/*
 * Taking changes back. A directory that was only copied up returns to the base as the same node,
 * so that a cache keeps all that it has of the unchanged files below it.
 */
#include <fcntl.h>
#include <utlist.h>

#include "common/alloc.h"
#include "common/tree.h"
#include "unionfuse/core/directory.h"
#include "unionfuse/core/locate.h"
#include "unionfuse/core/lookup.h"

static void abandon(struct unionfs *fs, struct node *node)
{
	struct other_name *other;

	LL_FOREACH(node->others, other)
		fs_forget_later(fs, NULL, other->dir, other->name);
	if (!node->detached)
		fs_forget_later(fs, NULL, node->parent, node->name);
	fs_forget_later(fs, node, NULL, NULL);
	node_unhash(fs, node);
	handle_clear(&node->handle);
	node->gone = node->detached = true;
	if (!node->dir)
		node->record = NULL;
}

static void return_to_base(struct unionfs *fs, struct node *dir)
{
	if (dir->parent)
		node_rekey(fs, dir, key_at(dir->parent, dir->name));
	handle_clear(&dir->handle);
	free(take_pointer(&dir->record));
	dir->in_upper = dir->unsynced = false;
	dir->ino = dir->dir->place->ino;
	dir->born = dir->dir->place->born;
	directory_reread(dir);
	fs_forget_later(fs, dir, NULL, NULL);
}

/* A name that the upper layer has let go of. Only a directory that returned is still true. */
static void forget_name(struct unionfs *fs, struct node *dir, const char *name)
{
	if (!node_find(fs, key_at(dir, name)))
		fs_forget_later(fs, NULL, dir, name);
}

static int release_directory(struct unionfs *fs, struct node *dir, int parent_fd, const char *name)
{
	AUTO_LISTING struct listing *touched = listing_new();
	AUTO_CLOSE int fd = open_beneath(parent_fd, name, O_PATH | O_DIRECTORY);
	int rc = fd < 0 ? fd : listing_add_upper(touched, fd);

	for (size_t i = 0; i < touched->count; i++)
		forget_name(fs, dir, listed_name(touched, &touched->items[i]));
	return_to_base(fs, dir);
	return rc;
}

static void release_record(struct unionfs *fs, const struct record *record)
{
	struct node *node = node_find(fs, record->facts.tally ? key_shared(record->facts.origin)
							      : key_in_upper(record->upper_ino));

	if (node && record->facts.tally)
		fs_forget_later(fs, node, NULL, NULL);
	else if (node)
		abandon(fs, node);
}

/* Part the nodes from an entry of the upper layer that is about to go. */
static int release_entry(void *context, int dir_fd, const char *name, bool is_directory)
{
	struct unionfs *fs = context;
	struct stat st;

	if (fstatat(dir_fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return negative_errno();

	const struct record *record = index_by_upper(&fs->upper.index, st.st_ino);
	struct node *node = node_find(fs, key_in_upper(st.st_ino));
	if (record)
		release_record(fs, record);
	else if (node && is_directory && node->dir->place && !node->dir->moved)
		return release_directory(fs, node, dir_fd, name);
	else if (node)
		abandon(fs, node);
	return 0;
}

static int revert(struct unionfs *fs, int dir_fd, const char *path)
{
	uint32_t stage = stage_new(&fs->upper);
	int rc = SYS(renameat(dir_fd, path, fs->upper.stage_fd, stage_name(stage).text));

	if (rc == 0)
		rc = walk_tree(fs->upper.stage_fd, stage_name(stage).text, release_entry, fs);
	if (rc == 0)
		rc = upper_discard(&fs->upper, stage, true);
	return rc == -ENOENT ? 0 : rc;
}

static int reset_name(struct unionfs *fs, struct node *dir, const char *name)
{
	AUTO_SPOT struct spot spot;
	int rc = spot_of_name(fs, dir, name, &spot);
	if (rc < 0)
		return rc;

	KEEP_TIMES(spot.fd);
	/* In this order, so that a crash between the two does not merge an opaque directory. */
	rc = revert(fs, spot.fd, spot.path.text);
	if (rc == 0)
		rc = revert(fs, spot.fd, whiteout_spelling(name).text);
	forget_name(fs, dir, name);
	return rc;
}

static int clear_mark(void *context, const struct dirent64 *entry)
{
	struct unionfs *fs = context;

	return strcmp(entry->d_name, BOOKKEEPING) == 0 ? 0
						       : revert(fs, fs->upper.fd, entry->d_name);
}

static int reset_all(struct unionfs *fs)
{
	LOCKED(fs);
	AUTO_LISTING struct listing *touched = listing_new();
	struct upper *upper = &fs->upper;
	int rc = listing_add_upper(touched, upper->fd);

	listing_merge(touched);
	for (size_t i = 0; rc == 0 && i < touched->count; i++)
		rc = reset_name(fs, fs->root, listed_name(touched, &touched->items[i]));
	if (rc == 0)
		rc = scan_directory(upper->fd, clear_mark, fs);
	/* Shared files that only their base names lead to. */
	while (rc == 0 && upper->index.by_upper) {
		release_record(fs, upper->index.by_upper);
		rc = upper_drop_record(upper, upper->index.by_upper);
	}
	if (rc == 0 && fs->config.ledger_fd >= 0)
		rc = SYS(ftruncate(fs->config.ledger_fd, 0));
	if (rc == 0) {
		return_to_base(fs, fs->root);
		upper->space.used = 0;
	}
	return rc;
}

/* A name that was taken from a shared file leads to its copy again. May let go. */
static int give_back_name(struct unionfs *fs, struct node *dir, const char *name)
{
	AUTO_SIGHTING struct sighting sighting;
	int rc = resolve(fs, dir, name, 0, &sighting);
	struct node *node = sighting.held.node;

	if (rc < 0 || !node || !is_shared(node->record) || node->record->facts.taken == 0)
		return 0;
	fs_forget_later(fs, node, NULL, NULL);
	return upper_set_taken(&fs->upper, node->record, node->record->facts.taken - 1);
}

static bool is_touched(struct unionfs *fs, struct node *dir, const char *name)
{
	AUTO_SIGHTING struct sighting sighting;

	return sight(fs, dir, name, 0, &sighting) == 0 && (sighting.in_upper || sighting.whiteout);
}

static int reset_in(struct unionfs *fs, struct node *dir, const char *name)
{
	LOCKED(fs);

	if (!dir->dir || !dir->in_upper || strlen(name) > NAME_MAX)
		return 0;
	if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return -EINVAL;

	bool touched = is_touched(fs, dir, name);
	int rc = reset_name(fs, dir, name);

	if (rc == 0 && touched)
		rc = give_back_name(fs, dir, name);
	directory_reread(dir);
	fs_forget_later(fs, dir, NULL, NULL);
	return rc;
}

int union_reset(struct unionfs *fs, const char *path)
{
	AUTO_FREE char *parent = xstrdup(path);
	char *slash = strrchr(parent, '/');
	struct node *dir;

	if (!fs->upper.writable)
		return -EROFS;
	if (strcmp(path, "/") == 0)
		return reset_all(fs);
	if (!slash || !slash[1])
		return -EINVAL;

	*slash = '\0';
	int rc = union_resolve(fs, parent, &dir, NULL);
	if (rc < 0)
		return rc == -ENOENT || rc == -ENOTDIR ? 0 : rc;
	rc = reset_in(fs, dir, slash + 1);
	union_forget(fs, dir, 1);
	return rc;
}
