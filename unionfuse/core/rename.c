/*
 * Renaming. Every step but one leaves what the union shows as it was, and that one is a rename in
 * the upper layer. A directory takes along a mark that names its origin, so nothing in it moves.
 */
#include <fcntl.h>

#include "common/alloc.h"
#include "common/tree.h"
#include "unionfuse/core/copy_up.h"
#include "unionfuse/core/directory.h"
#include "unionfuse/core/guard.h"
#include "unionfuse/core/remove.h"
#include "unionfuse/core/stage.h"
#include "unionfuse/edit.h"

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
		rc = claim_name(fs, node, end->dir, end->name, &end->sighting.base.st);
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

static int clear_entry(void *dir_fd, const struct dirent64 *entry)
{
	return strcmp(entry->d_name, RECORD_MARK) == 0 ? 0
						       : remove_tree(*(int *)dir_fd, entry->d_name);
}

/*
 * A directory that the union shows as empty may hold whiteouts and marks, and rename replaces only
 * one that is. Cut it off from the base, which then has nothing left to hide, and clear it out. A
 * twin in the stage stands in for it with those who still hold it.
 */
static int vacate_directory(struct unionfs *fs, struct end *to, struct staged *twin)
{
	struct node *node = node_of(to);
	AUTO_CLOSE int fd = spot_open(&to->spot, O_PATH | O_DIRECTORY);
	int rc = fd < 0 ? fd
			: make_file(fs, &twin->spot, to->sighting.attributes.st_mode, NULL,
				    &twin->made);

	if (rc == 0 && to->sighting.in_base)
		rc = upper_add_whiteout(&fs->upper, to->spot.fd, to->name);
	if (rc == 0)
		rc = remove_tree(fd, ORIGIN_MARK);
	if (rc < 0)
		return rc;

	KEEP_TIMES(fd);
	AUTO_FREE char *kept_mark = path_join(twin->spot.path.text, RECORD_MARK);
	node->dir->moved = false;
	rc = scan_directory(fd, clear_entry, &fd);
	if (rc == 0 && node->record)
		rc = SYS(renameat(fd, RECORD_MARK, twin->spot.fd, kept_mark));
	if (rc == 0)
		rc = SYS(utimensat(twin->spot.fd, twin->spot.path.text, kept_times_.times, 0));
	return rc;
}

/* Give the file that is about to be replaced a name in the stage, if it needs one. */
static int keep_target(struct unionfs *fs, struct end *to, struct staged *kept)
{
	struct node *target = node_of(to);

	if (target && target->in_upper && target->dir)
		return vacate_directory(fs, to, kept);
	if (target && target->in_upper && needs_keeping(target, to->dir, to->name, &to->sighting))
		return SYS(linkat(to->spot.fd, to->spot.path.text, kept->spot.fd,
				  kept->spot.path.text, 0));
	kept->number = 0;
	return 0;
}

static int retire_target(struct unionfs *fs, struct end *to, struct staged *kept)
{
	struct node *target = node_of(to);

	if (kept->number) {
		target->stage = kept->number;
		kept->number = 0;
	}
	if (target->in_upper && target->dir) {
		handle_clear(&target->handle);
		node_rekey(fs, target, key_in_upper(kept->made.st.st_ino));
		space_charge(&fs->upper.space, -space_cost(&kept->made.st));
	}
	name_removed(fs, target, to->dir, to->name);
	return !target->in_upper && target->shared
		       ? delete_base_name(fs, to->dir, to->name, &to->sighting)
		       : 0;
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

static int replace(struct unionfs *fs, struct end *from, struct end *to)
{
	AUTO_STAGED struct staged kept = staged_new(fs);
	struct node *target = node_of(to);
	int rc = from->sighting.in_base ? upper_add_whiteout(&fs->upper, from->spot.fd, from->name)
					: 0;

	if (rc == 0)
		rc = keep_target(fs, to, &kept);
	if (rc == 0 && target && !target->in_upper)
		fs_note_taken(fs, to->dir->dir->place, to->name, &to->sighting.base.st);
	if (rc == 0)
		rc = move(from, to, 0);
	if (rc < 0)
		return rc;

	/* The rename has happened, and a link count that stays too high cannot undo it. */
	if (target)
		(void)retire_target(fs, to, &kept);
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
