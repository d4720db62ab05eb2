#include "launcher/commit/replay.h"

#include "common/alloc.h"
#include "common/error.h"
#include "common/pathmap.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/review/changes.h"
#include "launcher/review/file.h"
#include "launcher/screen.h"
#include "unionfuse/edit.h"

enum {
	CHUNK = 1 << 20
};

static bool has_effect(const struct step *step)
{
	return step->phase >= PHASE_TAKE;
}

bool replay_fits(const struct transaction *transaction)
{
	const struct journal *journal = &transaction->journal;
	AUTO(changes_release) struct changes *changes = NULL;
	AUTO(pathmap_clear) struct pathmap lineage = { 0 };
	AUTO(pathmap_clear) struct pathmap trees = { 0 };
	AUTO(pathmap_clear) struct pathmap twins = { 0 };

	if (transaction->jail->started || changes_list(&transaction->jail->files, &changes) < 0)
		return false;
	for (size_t i = 0; i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];
		bool is_new_directory =
			step->kind == STEP_PUT && !step->moves && S_ISDIR(step->after.mode);

		if (step->twin)
			pathmap_add(&twins, step->twin);
		if (has_effect(step))
			pathmap_add_lineage(&lineage, step->path);
		if (has_effect(step) && step->phase != PHASE_CLOSE && !is_new_directory)
			pathmap_add(&trees, step->path);
	}
	for (size_t i = 0; i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		if (change->was.st_ino == change->now.st_ino &&
		    pathmap_get(&twins, change->base_path))
			return false;
		if (pathmap_get(&lineage, change->path) ||
		    pathmap_get(&lineage, change->base_path) ||
		    pathmap_above(&trees, change->path) || pathmap_above(&trees, change->base_path))
			return false;
	}
	return true;
}

struct replaying {
	struct transaction *transaction;
	struct unionfs *fs, *base;
	/* What is on the move waits in the jail's root, under this and its slot's number. */
	char *prefix;
	/* The node of each new file with several names, by vault and inode. */
	struct pathmap nodes;
	char *buffer;
};

/* A step's path in the jail. */
struct spot {
	struct node *dir;
	const char *name;
	char *waiting;
};

static void spot_release(struct spot *spot)
{
	free(spot->waiting);
}

static int clear(struct unionfs *fs, const struct spot *spot)
{
	int rc = union_unlink(fs, spot->dir, spot->name);

	if (rc == -EISDIR || rc == -EPERM)
		rc = union_rmdir(fs, spot->dir, spot->name);
	return rc == -ENOENT ? 0 : rc;
}

static int write_contents(struct replaying *replaying, const struct file *file, struct node *node)
{
	for (off_t at = 0; (at = lseek(file->fd, at, SEEK_DATA)) >= 0;) {
		ssize_t length = SYS(pread(file->fd, replaying->buffer, CHUNK, at));

		if (length > 0)
			length = union_pwrite(replaying->fs, node, replaying->buffer,
					      (size_t)length, at);
		if (length <= 0)
			return (int)length;
		at += length;
	}
	return errno == ENXIO ? 0 : negative_errno();
}

/* Those that a commit carries. The others are the base's business. */
static int replace_xattrs(struct unionfs *fs, struct file *file, struct node *node)
{
	AUTO_XATTRS struct xattr_set present = { 0 };
	int rc = union_xattrs(fs, node, &present);
	struct xattr xattr;

	xattr_set_filter(&present, xattr_is_harmless);
	xattr_set_filter(&file->xattrs, xattr_is_harmless);
	for (size_t at = 0; rc == 0 && xattr_next(&present, &at, &xattr);)
		rc = union_removexattr(fs, node, xattr.name);
	for (size_t at = 0; rc == 0 && xattr_next(&file->xattrs, &at, &xattr);)
		rc = union_setxattr(fs, node, xattr.name, xattr.value, xattr.size, 0);
	return rc;
}

/* Make a node of the same type like `file`. */
static int fill(struct replaying *replaying, struct file *file, struct node *node)
{
	struct unionfs *fs = replaying->fs;
	mode_t mode = file->attributes.st_mode;
	unsigned what = SET_UID | SET_GID | (S_ISLNK(mode) ? 0 : SET_MODE) |
			(S_ISREG(mode) ? SET_SIZE : 0) | SET_ATIME | SET_MTIME;
	struct stat empty = { 0 }, result;
	int rc = 0;

	if (S_ISREG(mode))
		rc = union_setattr(fs, node, &empty, SET_SIZE, &result)
			     ?: write_contents(replaying, file, node);
	return rc ?: replace_xattrs(fs, file, node)
			     ?: union_setattr(fs, node, &file->attributes, what, &result);
}

static int create(struct replaying *replaying, const struct step *step, struct file *file,
		  const struct spot *spot)
{
	const struct stat *model = &file->attributes;
	struct inode_key key = inode_key(step->vault, model->st_ino);
	struct node *node = pathmap_get(&replaying->nodes, key.text);
	struct creation creation = { .mode = model->st_mode,
				     .uid = model->st_uid,
				     .gid = model->st_gid,
				     .rdev = model->st_rdev,
				     .target = file->target };
	struct stat made;

	if (node)
		return union_link(replaying->fs, node, spot->dir, spot->name, &made);

	int rc = union_create(replaying->fs, spot->dir, spot->name, &creation, &node, &made);
	if (rc == 0 && model->st_nlink > 1 && !S_ISDIR(model->st_mode))
		pathmap_put(&replaying->nodes, key.text, node);
	return rc < 0 ? rc : fill(replaying, file, node);
}

static int open_slot(const struct journal *journal, const struct step *step, struct file *file)
{
	struct slot_name slot = slot_name(step->slot);
	int vault = vault_fd(journal, step), rc = file_from_host(file, vault, slot.text);

	if (rc == -EACCES && fchmodat(vault, slot.text, S_IRWXU, 0) == 0) {
		file_release(file);
		rc = file_from_host(file, vault, slot.text);
	}
	file->attributes.st_mode = step->after.mode;
	return rc;
}

/* An edit in place keeps the file's identity, without which some edits count as no change. */
static bool can_refill(struct unionfs *fs, struct node *node, const struct stat *old,
		       const struct stat *new)
{
	if (S_ISDIR(old->st_mode))
		return S_ISDIR(new->st_mode);
	return S_ISREG(old->st_mode) && S_ISREG(new->st_mode) && old->st_nlink == 1 &&
	       new->st_nlink == 1 && !union_in_upper(fs, node);
}

/* The jail may have the same version there still: see consider_reset(). */
static int bring(struct replaying *replaying, const struct step *step, const struct spot *spot)
{
	struct unionfs *fs = replaying->fs;
	struct node *node;
	struct stat found = { 0 };
	AUTO_FILE(file);

	if (union_lookup(fs, union_root(fs), spot->waiting, &node, &found) == 0)
		return clear(fs, spot)
			       ?: union_rename(fs, union_root(fs), spot->waiting, spot->dir,
					       spot->name, 0);

	int rc = open_slot(&replaying->transaction->journal, step, &file);
	if (rc < 0)
		return rc;
	if (union_resolve(fs, step->path, &node, &found) == 0 &&
	    can_refill(fs, node, &found, &file.attributes))
		return fill(replaying, &file, node);
	return clear(fs, spot) ?: create(replaying, step, &file, spot);
}

static int set_mode(struct unionfs *fs, const struct step *step)
{
	struct node *node;
	struct stat found;

	return union_resolve(fs, step->path, &node, &found)
		       ?: union_setattr(fs, node, &(struct stat){ .st_mode = step->after.mode },
					SET_MODE, &found);
}

static char *waiting_name(const struct replaying *replaying, const struct step *step)
{
	return xformat("%s-%zu", replaying->prefix, step->slot);
}

static int replay_step(struct replaying *replaying, const struct step *step)
{
	struct unionfs *fs = replaying->fs;
	AUTO_FREE char *parent = path_parent(step->path);
	AUTO(spot_release)
	struct spot spot = { NULL, path_name(step->path), waiting_name(replaying, step) };
	int rc = union_resolve(fs, parent, &spot.dir, &(struct stat){ 0 });

	if (rc < 0)
		return rc;
	if (step->kind == STEP_MODE)
		return set_mode(fs, step);
	if (step->kind != STEP_TAKE)
		return bring(replaying, step, &spot);
	return step->moves ? union_rename(fs, spot.dir, spot.name, union_root(fs), spot.waiting, 0)
			   : clear(fs, &spot);
}

/*
 * A new name for a base file is made first, while that file is in its old place. If the jail or the
 * host has something else there by now, the name gets a copy of the slot instead.
 */
static int link_twin(struct replaying *replaying, const struct step *step)
{
	struct transaction *transaction = replaying->transaction;
	struct unionfs *fs = replaying->fs;
	AUTO_FREE char *waiting = waiting_name(replaying, step);
	struct stat slot, host, base, jail;
	struct node *node;

	if (slot_stat(&transaction->journal, step, &slot) < 0 ||
	    host_stat(&transaction->host, step->twin, &host) < 0 || slot.st_ino != host.st_ino ||
	    union_resolve(replaying->base, step->twin, &node, &base) < 0 ||
	    union_resolve(fs, step->twin, &node, &jail) < 0 || jail.st_ino != base.st_ino)
		return 0;
	return union_link(fs, node, union_root(fs), waiting, &jail);
}

static int replay_steps(struct replaying *replaying)
{
	const struct journal *journal = &replaying->transaction->journal;
	AUTO(progress_end)
	struct progress progress = progress_begin("Returning to the jail", journal->step_count);
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < journal->step_count; i++)
		if (journal->steps[i].twin)
			rc = link_twin(replaying, &journal->steps[i]);
	if (rc < 0)
		return fail(rc, "cannot make a hard link in the jail");
	for (size_t i = 0; i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];

		rc = has_effect(step) ? replay_step(replaying, step) : 0;
		/* What the host had deleted, and --force let pass, has nothing to return. */
		if (rc < 0 && rc != -ENOENT)
			return fail(rc, "cannot return %s to the jail", step->path);
		progress_step(&progress);
	}
	return 0;
}

int replay(struct transaction *transaction, const struct stored *jail)
{
	AUTO(sides_release) struct sides *sides = NULL;
	AUTO_CLOSE int claim = store_claim(jail->store);
	int rc = claim < 0 ? claim : sides_open_writable(&jail->files, &sides);

	if (rc < 0)
		return rc;

	AUTO_FREE char *prefix = random_name(".moving-"), *buffer = xrealloc(NULL, CHUNK, 1);
	struct replaying replaying = {
		transaction, sides->jail, sides->base, prefix, { 0 }, buffer
	};
	rc = replay_steps(&replaying);
	pathmap_clear(&replaying.nodes);
	if (rc == 0 && (rc = SYS(syncfs(jail->files.upper_fd))) < 0)
		return fail(rc, "cannot write the jail to disk");
	return rc;
}
