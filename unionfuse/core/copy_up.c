#include "unionfuse/core/copy_up.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/xattr.h>

#include "common/io.h"
#include "unionfuse/core/attributes.h"
#include "unionfuse/core/guard.h"
#include "unionfuse/core/metadata.h"
#include "unionfuse/core/prefetch.h"
#include "unionfuse/core/stage.h"
#include "unionfuse/core/watchlist.h"

struct copy {
	struct origin origin;
	/* As it was before the first byte was read, so that a host edit during the copy shows. */
	struct base_file file;
	struct xattr_set xattrs;
	struct staged staged;
};

static void copy_release(struct copy *copy)
{
	staged_release(&copy->staged);
	xattr_set_release(&copy->xattrs);
	origin_release(&copy->origin);
}

static int stage_data(struct unionfs *fs, struct copy *copy, int source, off_t length)
{
	struct made *made = &copy->staged.made;
	int64_t before = space_cost(&made->st);
	int rc = copy_contents(source, made->fd, length);

	/* Also after a failure, since discarding the file refunds what it holds. */
	if (fs->upper.space.limit && fstat(made->fd, &made->st) == 0)
		space_charge(&fs->upper.space, space_cost(&made->st) - before);
	return rc;
}

/* Everything that reads the base. Called without the lock. */
static int stage_copy(struct unionfs *fs, struct copy *copy, off_t keep)
{
	const struct stat *host = &copy->file.st;
	const struct spot *spot = &copy->staged.spot;
	AUTO_FREE char *target = NULL;
	AUTO_CLOSE int source = -1;
	int rc = origin_stat(&copy->origin, &copy->file);

	if (rc == 0 && aliases_include(&fs->base.read_only, copy->origin.dir, &copy->file))
		return -EROFS;
	/* No data, no need to open: the file may be one that we cannot read. */
	if (rc == 0 && S_ISREG(host->st_mode) && MIN(host->st_size, keep) > 0) {
		source = origin_open(&copy->origin, &copy->file);
		rc = source < 0 ? source
				: space_for_entry(&fs->upper.space,
						  (uint64_t)MIN(host->st_blocks * 512,
								MIN(host->st_size, keep)));
	}
	if (rc == 0 && S_ISLNK(host->st_mode))
		rc = origin_readlink(&copy->origin, &target);
	/* Most files have none, and a descriptor tells so without a walk through /proc. */
	if (rc == 0 && (source < 0 || flistxattr(source, NULL, 0) != 0))
		rc = xattrs_of_origin(fs, &copy->origin, &copy->xattrs);
	if (rc == 0)
		rc = make_file(fs, spot, host->st_mode, target, &copy->staged.made);
	if (rc == 0 && source >= 0)
		rc = stage_data(fs, copy, source, MIN(host->st_size, keep));
	if (rc < 0)
		return rc;

	const struct timespec times[] = { host->st_atim, host->st_mtim };
	return SYS(utimensat(spot->fd, spot->path.text, times, AT_SYMLINK_NOFOLLOW));
}

/* For a shared file this publishes the copy: all of its base names now lead to the record. */
static int record_copy(struct unionfs *fs, struct node *node, struct copy *copy)
{
	const struct base_file *file = &copy->file;
	struct record *tally = tally_of(fs, node, file);
	struct facts facts = facts_of(fs, &file->st);
	int rc = 0;

	if (!node->dir) {
		/* If the host has replaced the file unannounced, the copy is of the new one. */
		facts.origin = file->ino == copy->origin.ino ? node->ino : file->ino;
		facts.born = file->born;
		facts.base_links = (uint32_t)MAX(file->st.st_nlink, 1);
		facts.taken = tally ? tally->facts.taken : facts.base_links == 1;
	}
	if (facts.base_links > 1) {
		AUTO_FREE char *path = place_path(copy->origin.dir, copy->origin.name);

		rc = upper_write_file(&fs->upper, fs->upper.extra_fd, found_file(facts.origin).text,
				      path, strlen(path));
	}
	if (rc == 0)
		rc = metadata_attach(fs, &copy->staged.spot, &facts, &copy->xattrs,
				     &copy->staged.record);
	return rc == 0 && tally ? upper_drop_record(&fs->upper, tally) : rc;
}

static int publish_copy(struct unionfs *fs, struct node *node, struct copy *copy)
{
	AUTO_SPOT struct spot spot;
	int rc = spot_of_name(fs, node->parent, node->name, &spot);
	if (rc < 0)
		return rc;

	KEEP_TIMES(spot.fd);
	return staged_publish(&copy->staged, &spot);
}

int claim_name(struct unionfs *fs, struct node *node, struct node *dir, const char *name,
	       const struct base_file *file)
{
	if (!is_shared(node->record))
		return 0;

	AUTO_SPOT struct spot spot;
	int rc = spot_of_name(fs, dir, name, &spot);
	if (rc == 0)
		rc = spot_stat(&spot, &(struct stat){ 0 });
	if (rc != -ENOENT)
		return rc;

	KEEP_TIMES(spot.fd);
	fs_note_taken(fs, dir->dir->place, name, file);
	rc = spelling_prepare(spot.fd, &spot.path);
	if (rc == 0)
		rc = upper_take_name(&fs->upper, node->record, spot.fd, spot.path.text);
	if (rc == 0 && node->detached)
		node_move(fs, node, dir, name);
	return rc;
}

/*
 * The caller may have acted on an older version than the one copied. The watcher must then correct
 * its cache, which a write has locked now; and the ledger must not vouch for what it never saw.
 */
static void check_up_to_date(struct unionfs *fs, struct node *node, struct base_file *file)
{
	if (node->dir || (node->version && node->version == version_of(&file->st)))
		return;
	if (node->version)
		file->st.st_ctim = (struct timespec){ 0 };
	node->outdated = true;
	watchlist_poll(fs, node->parent->dir);
}

static int finish_copy(struct unionfs *fs, struct node *node, struct copy *copy)
{
	const struct stat *host = &copy->file.st;
	int rc = record_copy(fs, node, copy);
	bool shared = is_shared(copy->staged.record), named = !node->detached;

	check_up_to_date(fs, node, &copy->file);
	if (rc == 0 && named && !shared) {
		fs_note_taken(fs, copy->origin.dir, node->dir ? NULL : copy->origin.name,
			      &copy->file);
		rc = publish_copy(fs, node, copy);
	}
	if (rc < 0)
		return rc;

	node_rekey(fs, node, key_in_upper(copy->staged.made.st.st_ino));
	staged_become(&copy->staged, node);
	node->unsynced = true;
	if (!node->dir)
		node->ino = node->record->facts.origin;
	else if (node->dir->place->layer_count == 1 && host->st_nlink >= 2)
		node->dir->subdirectories = (int32_t)(host->st_nlink - 2);
	if (!shared || union_links(1, node->record) == 0)
		return 0;

	rc = upper_discard(&fs->upper, node->stage, false);
	node->stage = 0;
	node->detached = true;
	node_add_name(node, node->parent, node->name);
	return rc == 0 && named ? claim_name(fs, node, node->parent, node->name, &copy->file) : rc;
}

/* The upper layer's root stands for the base's from now on, and so takes its times. */
static int copy_up_root(struct unionfs *fs, struct node *root)
{
	struct stat st;
	int rc = attributes_of(fs, root, &st);

	if (rc < 0 || root->in_upper)
		return rc;
	if (futimens(fs->upper.fd, (struct timespec[]){ st.st_atim, st.st_mtim }) < 0 &&
	    errno != EPERM)
		return negative_errno();
	root->dir->subdirectories = st.st_nlink >= 2 ? (int32_t)(st.st_nlink - 2) : -1;
	root->in_upper = true;
	return 0;
}

static int copy_one(struct unionfs *fs, struct node *node, off_t keep)
{
	if (!node->parent)
		return copy_up_root(fs, node);
	if (node->copying)
		return -pthread_cond_wait(&fs->copied, &fs->lock);

	AUTO_HELD struct held held = node_hold(fs, node);
	AUTO(copy_release) struct copy copy = { .staged = staged_new(fs) };

	origin_of(node, &copy.origin);
	node->copying = true;
	prefetch_spare(fs, node);

	int rc = WITHOUT_LOCK(fs, stage_copy(fs, &copy, keep));
	node->copying = false;
	pthread_cond_broadcast(&fs->copied);
	return rc < 0 ? rc : finish_copy(fs, node, &copy);
}

int copy_up(struct unionfs *fs, struct node *node, off_t keep)
{
	int rc = fs->upper.writable ? 0 : -EROFS;

	while (rc == 0 && !node->in_upper) {
		struct node *next = node;

		while (!next->detached && next->parent && !next->parent->in_upper)
			next = next->parent;
		/* The host has moved a directory above it. A change would vanish with that. */
		if (next->detached && next != node)
			return -ESTALE;
		rc = copy_one(fs, next, next == node ? keep : ALL_DATA);
	}
	return rc;
}

int prepare_change(struct unionfs *fs, struct node *node, off_t keep)
{
	int rc = guard_node(fs, node);

	if (rc == 0)
		rc = node->in_upper ? space_measure(&fs->upper.space) : check_room(fs, 0);
	return rc < 0 ? rc : copy_up(fs, node, keep);
}
