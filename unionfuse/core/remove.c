#include "unionfuse/core/remove.h"

#include <fcntl.h>

#include "common/units.h"
#include "unionfuse/core/attributes.h"
#include "unionfuse/core/copy_up.h"
#include "unionfuse/core/directory.h"
#include "unionfuse/core/guard.h"
#include "unionfuse/core/readdir.h"
#include "unionfuse/core/stage.h"
#include "unionfuse/edit.h"

#define SLOW_TO_FREE (16 * MIB)

int check_removable(struct unionfs *fs, struct node *dir, const char *name,
		    const struct sighting *sighting, bool as_directory)
{
	struct node *node = sighting->held.node;

	if (!node)
		return -ENOENT;
	if (as_directory != (node->dir != NULL))
		return as_directory ? -ENOTDIR : -EISDIR;

	int rc = guard_name(fs, dir, name, sighting);
	return rc == 0 && node->dir ? check_empty(fs, node) : rc;
}

bool needs_keeping(const struct node *node, const struct node *dir, const char *name,
		   const struct sighting *sighting)
{
	if (node->stage)
		return false;
	/* A record is a way to the file, but only the staged name gets it dropped in the end. */
	if (node->dir || sighting->attributes.st_nlink <= 1)
		return true;
	return !node->record && node_is_at(node, dir, name);
}

int tally_for(struct unionfs *fs, const struct sighting *sighting, struct record **tally)
{
	const struct node *node = sighting->held.node;
	const struct base_file *file = &sighting->base;

	*tally = tally_of(fs, node, file);
	if (*tally)
		return 0;

	struct record *outdated = index_by_origin(&fs->upper.index, node->ino);
	AUTO_STAGED struct staged staged = staged_new(fs);
	const struct facts facts = {
		.origin = node->ino,
		.born = file->born,
		.base_links = (uint32_t)file->st.st_nlink,
		.tally = true,
	};
	int rc = outdated && outdated->facts.tally ? upper_drop_record(&fs->upper, outdated) : 0;

	if (rc == 0)
		rc = make_file(fs, &staged.spot, S_IFREG, NULL, &staged.made);
	if (rc < 0)
		return rc;
	return index_add(&fs->upper.index, staged.spot.fd, staged.spot.path.text, &facts, tally);
}

int delete_base_name(struct unionfs *fs, struct node *dir, const char *name,
		     const struct sighting *sighting)
{
	const struct node *node = sighting->held.node;
	AUTO_UNPIN struct handle *parent = NULL;
	int rc = upper_directory(fs, dir, &parent);

	if (rc < 0 || !node->shared)
		return rc < 0 ? rc : upper_add_whiteout(&fs->upper, parent->fd, name);

	struct spelling whiteout = whiteout_spelling(name);
	struct record *tally;

	rc = tally_for(fs, sighting, &tally);
	if (rc == 0)
		rc = spelling_prepare(parent->fd, &whiteout);
	return rc < 0 ? rc : upper_take_name(&fs->upper, tally, parent->fd, whiteout.text);
}

void name_removed(struct unionfs *fs, struct node *node, struct node *dir, const char *name)
{
	directory_lost(dir, node->type);
	if (node_is_at(node, dir, name))
		node_detach(fs, node);
}

static int delete_upper_name(struct unionfs *fs, struct node *dir, const char *name,
			     const struct sighting *sighting, const struct spot *spot)
{
	struct node *node = sighting->held.node;
	int rc = claim_name(fs, node, dir, name, &sighting->base);

	/* Beside an entry, a whiteout hides nothing that was visible. */
	if (rc == 0 && sighting->in_base)
		rc = upper_add_whiteout(&fs->upper, spot->fd, name);
	if (rc < 0 || !needs_keeping(node, dir, name, sighting))
		return rc < 0 ? rc : SYS(unlinkat(spot->fd, spot->path.text, 0));

	if (S_ISREG(sighting->attributes.st_mode) &&
	    (uint64_t)sighting->attributes.st_blocks * 512 >= SLOW_TO_FREE) {
		/* While it is open, the blocks are freed by a close, and so outside the lock. */
		int fd = spot_open(spot, O_RDWR);

		if (fd >= 0)
			fs_unpin_later(handle_store(&node->handle, fd));
	}

	uint32_t stage = stage_new(&fs->upper);
	rc = SYS(renameat(spot->fd, spot->path.text, fs->upper.stage_fd, stage_name(stage).text));
	if (rc == 0)
		node->stage = stage;
	return rc;
}

static int remove_name(struct unionfs *fs, struct node *dir, const char *name, bool as_directory)
{
	LOCKED(fs);
	AUTO_SIGHTING struct sighting sighting;
	AUTO_SPOT struct spot spot = { .fd = -1 };
	int rc = resolve(fs, dir, name, 0, &sighting);
	struct node *node = sighting.held.node;

	if (rc == 0)
		rc = check_removable(fs, dir, name, &sighting, as_directory);
	if (rc == 0)
		rc = copy_up(fs, dir, ALL_DATA);
	if (rc == 0)
		rc = spot_of_name(fs, dir, name, &spot);
	if (rc == 0 && node->in_upper) {
		rc = delete_upper_name(fs, dir, name, &sighting, &spot);
	} else if (rc == 0) {
		fs_note_taken(fs, dir->dir->place, name, &sighting.base);
		rc = delete_base_name(fs, dir, name, &sighting);
	}
	if (rc < 0)
		return fs_check_full(fs, rc);
	name_removed(fs, node, dir, name);
	return touch_if_escaped(&spot, name);
}

int union_unlink(struct unionfs *fs, struct node *dir, const char *name)
{
	return remove_name(fs, dir, name, false);
}

int union_rmdir(struct unionfs *fs, struct node *dir, const char *name)
{
	return remove_name(fs, dir, name, true);
}
