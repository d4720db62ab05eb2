/*
 * Renaming. Every step but one leaves what the union shows as it was, and that one is a rename in
 * the upper layer. A directory takes along a mark that names its origin, so nothing in it moves.
 */
#include <fcntl.h>

#include "common/alloc.h"
#include "unionfuse/core/copy_up.h"
#include "unionfuse/core/directory.h"
#include "unionfuse/core/guard.h"
#include "unionfuse/core/remove.h"
#include "unionfuse/core/stage.h"
#include "unionfuse/edit.h"
#include "unionfuse/upper/intent.h"

struct end {
	struct node *dir;
	const char *name;
	struct sighting sighting;
	struct spot spot;
};

static void end_release(struct end *end)
{
	spot_release(&end->spot);
	sighting_release(&end->sighting);
}

static struct node *node_of(const struct end *end)
{
	return end->sighting.held.node;
}

static bool is_within(const struct node *dir, const struct node *ancestor)
{
	while (dir && dir != ancestor)
		dir = dir->parent;
	return dir;
}

/* May let go. */
static int check(struct unionfs *fs, struct end *from, struct end *to, unsigned flags)
{
	struct node *source = node_of(from), *target = node_of(to);

	if (!source || (flags & RENAME_EXCHANGE && !target))
		return -ENOENT;
	if (flags & RENAME_NOREPLACE && target)
		return -EEXIST;
	if (is_within(to->dir, source) || (flags & RENAME_EXCHANGE && is_within(from->dir, target)))
		return -EINVAL;

	int rc = guard_name(fs, from->dir, from->name, &from->sighting);
	if (rc < 0)
		return rc;
	if (target && target != source && !(flags & RENAME_EXCHANGE))
		return check_removable(fs, to->dir, to->name, &to->sighting, source->dir);
	return guard_name(fs, to->dir, to->name, &to->sighting);
}

/* May let go. */
static int bring_up(struct unionfs *fs, struct end *end, bool moving)
{
	int rc = moving && !node_of(end)->in_upper ? check_room(fs, 0) : 0;

	if (rc == 0)
		rc = copy_up(fs, end->dir, ALL_DATA);
	if (rc == 0 && moving)
		rc = copy_up(fs, node_of(end), ALL_DATA);
	return rc;
}

/* Find the name in the upper layer, and have it there if its file is. */
static int settle(struct unionfs *fs, struct end *end)
{
	struct node *node = node_of(end);
	int rc = spot_of_name(fs, end->dir, end->name, &end->spot);

	if (rc == 0)
		rc = spelling_prepare(end->spot.fd, &end->spot.path);
	if (rc == 0 && node && node->in_upper)
		rc = claim_name(fs, node, end->dir, end->name, &end->sighting.base);
	return rc;
}

/* Make what shows through a directory independent of where it is. */
static int mark_origin(struct unionfs *fs, struct node *node, const struct end *destination)
{
	if (!node->dir || node->dir->moved)
		return 0;
	/* Nothing shows through it here, and nothing would there. */
	if (!node->dir->place && !destination->sighting.base.place && !destination->sighting.hidden)
		return 0;

	AUTO_FREE char *path = node->dir->place ? place_path(node->dir->place, NULL) : xstrdup("");
	AUTO_UNPIN struct handle *own = NULL;
	int rc = upper_directory(fs, node, &own);
	if (rc < 0)
		return rc;

	KEEP_TIMES(own->fd);
	rc = upper_write_file(&fs->upper, own->fd, ORIGIN_MARK, path, strlen(path));
	node->dir->moved = rc == 0;
	return rc;
}

static void arrive(struct unionfs *fs, struct end *from, struct end *to)
{
	struct node *node = node_of(from);

	if (!node->detached && !node_is_at(node, from->dir, from->name))
		node_add_name(node, node->parent, node->name);
	node_move(fs, node, to->dir, to->name);
	/* Its listing has "..". */
	if (node->dir && from->dir != to->dir)
		fs_forget_later(fs, node, NULL, NULL);
	directory_lost(from->dir, node->type);
	directory_gained(to->dir, node->type);
}

static int move(struct end *from, struct end *to, unsigned flags)
{
	return SYS(renameat2(from->spot.fd, from->spot.path.text, to->spot.fd, to->spot.path.text,
			     flags));
}

/*
 * An upper directory that the union shows as empty may hold whiteouts, and so cannot be renamed
 * over. The two change places instead, and the target leaves from where the source was.
 */
static int move_over_directory(struct unionfs *fs, struct end *from, struct end *to)
{
	AUTO_FREE char *path = upper_path(from->dir, from->name);
	uint32_t stage = stage_new(&fs->upper);
	int rc = intend_discard(&fs->upper, path, node_of(to)->key.value);

	if (rc == 0)
		rc = move(from, to, RENAME_EXCHANGE);
	if (rc == 0) {
		rc = SYS(renameat(from->spot.fd, from->spot.path.text, fs->upper.stage_fd,
				  stage_name(stage).text));
		if (rc == 0)
			node_of(to)->stage = stage;
		else
			(void)move(from, to, RENAME_EXCHANGE);
	}
	/* One that stays does nothing, since its directory is not at that path. */
	(void)intent_drop(&fs->upper);
	return rc;
}

static int move_over_upper_file(struct unionfs *fs, struct end *from, struct end *to)
{
	struct node *target = node_of(to);

	if (!needs_keeping(target, to->dir, to->name, &to->sighting))
		return move(from, to, 0);

	AUTO_STAGED struct staged kept = staged_new(fs);
	int rc = SYS(linkat(to->spot.fd, to->spot.path.text, kept.spot.fd, kept.spot.path.text, 0));
	if (rc == 0)
		rc = move(from, to, 0);
	if (rc == 0) {
		target->stage = kept.number;
		kept.number = 0;
	}
	return rc;
}

/* A whiteout can count the lost name of a shared file only once the source covers it. */
static int move_over_base(struct unionfs *fs, struct end *from, struct end *to)
{
	fs_note_taken(fs, to->dir->dir->place, to->name, &to->sighting.base);
	if (!node_of(to)->shared)
		return move(from, to, 0);

	AUTO_FREE char *path = upper_path(to->dir, to->name);
	struct record *tally;
	int rc = tally_for(fs, &to->sighting, &tally);

	if (rc == 0)
		rc = intend_count(&fs->upper, path, tally);
	if (rc == 0)
		rc = move(from, to, 0);
	/* The rename has happened, and a link count that stays too high cannot undo it. */
	if (rc == 0)
		(void)delete_base_name(fs, to->dir, to->name, &to->sighting);
	(void)intent_drop(&fs->upper);
	return rc;
}

static int replace(struct unionfs *fs, struct end *from, struct end *to)
{
	struct node *target = node_of(to);
	int rc = from->sighting.in_base ? upper_add_whiteout(&fs->upper, from->spot.fd, from->name)
					: 0;

	if (rc < 0)
		return rc;
	if (!target)
		rc = move(from, to, 0);
	else if (!target->in_upper)
		rc = move_over_base(fs, from, to);
	else if (target->dir)
		rc = move_over_directory(fs, from, to);
	else
		rc = move_over_upper_file(fs, from, to);
	if (rc < 0)
		return rc;

	if (target)
		name_removed(fs, target, to->dir, to->name);
	arrive(fs, from, to);
	return 0;
}

static int exchange(struct unionfs *fs, struct end *from, struct end *to)
{
	int rc = mark_origin(fs, node_of(to), from);

	if (rc == 0)
		rc = move(from, to, RENAME_EXCHANGE);
	if (rc < 0)
		return rc;
	arrive(fs, from, to);
	arrive(fs, to, from);
	return 0;
}

static int rename_ends(struct unionfs *fs, struct end *from, struct end *to, unsigned flags)
{
	int rc = resolve(fs, from->dir, from->name, 0, &from->sighting);

	if (rc == 0)
		rc = resolve(fs, to->dir, to->name, 0, &to->sighting);
	if (rc == 0)
		rc = check(fs, from, to, flags);
	if (rc < 0 || node_of(from) == node_of(to))
		return rc;

	rc = bring_up(fs, from, true);
	if (rc == 0)
		rc = bring_up(fs, to, flags & RENAME_EXCHANGE);
	if (rc == 0)
		rc = settle(fs, from);
	if (rc == 0)
		rc = settle(fs, to);
	if (rc == 0)
		rc = mark_origin(fs, node_of(from), to);
	if (rc == 0)
		rc = flags & RENAME_EXCHANGE ? exchange(fs, from, to) : replace(fs, from, to);
	if (rc == 0)
		rc = touch_if_escaped(&from->spot, from->name);
	return rc < 0 ? rc : touch_if_escaped(&to->spot, to->name);
}

int union_rename(struct unionfs *fs, struct node *from_dir, const char *from_name,
		 struct node *to_dir, const char *to_name, unsigned flags)
{
	LOCKED(fs);
	AUTO(end_release) struct end from = { .dir = from_dir, .name = from_name };
	AUTO(end_release) struct end to = { .dir = to_dir, .name = to_name };

	if (flags != 0 && flags != RENAME_NOREPLACE && flags != RENAME_EXCHANGE)
		return -EINVAL;
	return fs_check_full(fs, rename_ends(fs, &from, &to, flags));
}
