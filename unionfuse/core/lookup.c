#include "unionfuse/core/lookup.h"

#include <dirent.h>
#include <fcntl.h>

#include "common/alloc.h"
#include "common/io.h"
#include "unionfuse/core/attributes.h"
#include "unionfuse/core/directory.h"
#include "unionfuse/core/locate.h"
#include "unionfuse/core/watchlist.h"
#include "unionfuse/inode_number.h"

void sighting_release(struct sighting *sighting)
{
	held_drop(&sighting->held);
	place_drop(&sighting->place);
	place_drop(&sighting->base.place);
}

static int sight_base(struct unionfs *fs, struct node *dir, const char *name, unsigned flags,
		      struct sighting *sighting)
{
	watchlist_follow(fs, dir->dir);

	AUTO_PLACE struct place *place = place_hold(dir->dir->place);
	if (!place)
		return 0;

	int rc = WITHOUT_LOCK(fs, base_find(&fs->base, place, name, flags, &sighting->base));
	sighting->in_base = rc == 0;
	sighting->hidden = rc == BASE_HIDDEN;
	return rc < 0 && rc != -ENOENT ? rc : 0;
}

/* Decide what shows through an upper directory. -EAGAIN if it changed while the lock was let go. */
static int sight_origin(struct unionfs *fs, struct node *dir, const struct spot *spot,
			struct sighting *sighting)
{
	const struct node *known = node_find(fs, key_in_upper(sighting->upper.st_ino));
	AUTO_FREE char *mark = known ? NULL : xformat("%s/" ORIGIN_MARK, spot->path.text);
	AUTO_FREE char *path = NULL;
	ssize_t length = known ? -ENOENT : read_file_at(spot->fd, mark, SIZE_MAX, &path);
	uint32_t generation = dir->dir->generation;

	sighting->moved = known ? known->dir->moved : length >= 0;
	if (!sighting->moved && !sighting->whiteout)
		sighting->place = place_hold(sighting->base.place);
	if (known && known->dir->moved)
		sighting->place = place_hold(known->dir->place);
	if (length <= 0)
		return length == -ENOENT ? 0 : (int)length;

	int rc = WITHOUT_LOCK(fs, base_walk(&fs->base, path, &sighting->place));
	return rc == 0 && generation != dir->dir->generation ? -EAGAIN : rc;
}

static int sight_upper(struct unionfs *fs, struct node *dir, const char *name, bool base_failed,
		       struct sighting *sighting)
{
	AUTO_SPOT struct spot spot;
	int rc = spot_of_name(fs, dir, name, &spot);
	if (rc < 0)
		return rc;

	rc = spot_stat(&spot, &sighting->upper);
	if (rc < 0 && rc != -ENOENT)
		return rc;
	sighting->in_upper = rc == 0;
	sighting->whiteout =
		(sighting->in_base || base_failed) && upper_has_whiteout(spot.fd, name);
	if (sighting->in_upper && S_ISDIR(sighting->upper.st_mode))
		return sight_origin(fs, dir, &spot, sighting);
	return 0;
}

int sight(struct unionfs *fs, struct node *dir, const char *name, unsigned flags,
	  struct sighting *sighting)
{
	int rc, base_rc;

	*sighting = (struct sighting){ .held.fs = fs };
	if (!dir->dir)
		return -ENOTDIR;
	if (strnlen(name, NAME_MAX + 1) > NAME_MAX)
		return -ENAMETOOLONG;
	if (!name[0] || strchr(name, '/') || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return -EINVAL;
	if (dir->detached)
		return dir->gone ? -ESTALE : -ENOENT;

	/* The base first, so that what we learn of the upper layer is true when we return. */
	base_rc = sight_base(fs, dir, name, flags, sighting);
	do {
		place_drop(&sighting->place);
		rc = dir->in_upper ? sight_upper(fs, dir, name, base_rc < 0, sighting) : 0;
	} while (rc == -EAGAIN);

	/* A base that we cannot read matters only where it would show. */
	bool covered = sighting->whiteout || sighting->moved ||
		       (sighting->in_upper && !S_ISDIR(sighting->upper.st_mode));
	return rc < 0 || covered ? rc : base_rc;
}

/*
 * The inode number of a base file, and its copy if it was changed under another of its names.
 * A number that the copy of some other file carries is not free for it.
 */
static uint64_t number_base_file(struct unionfs *fs, const struct base_file *file,
				 struct record **copy)
{
	*copy = NULL;
	for (uint64_t ino = file->ino;; ino |= INO_SUCCESSOR) {
		struct record *record = index_by_origin(&fs->upper.index, ino);

		if (!record || record->facts.tally)
			return ino;
		if (is_shared(record) && record->facts.born == file->born &&
		    (record->facts.mode & S_IFMT) == (file->st.st_mode & S_IFMT)) {
			*copy = record;
			return ino;
		}
		if (ino & INO_SUCCESSOR)
			return ino;
	}
}

static bool is_base_file(const struct node *node, const struct base_file *file)
{
	return (node->ino & ~INO_SUCCESSOR) == file->ino && node->born == file->born &&
	       node->type == IFTODT(file->st.st_mode);
}

static bool same_place(const struct place *a, const struct place *b)
{
	if (!a || !b)
		return a == b;
	return a->ino == b->ino && a->born == b->born && a->layer_count == b->layer_count;
}

static void set_place(struct node *node, struct place *place)
{
	place_drop(&node->dir->place);
	node->dir->place = place_hold(place);
	node->layer = place ? (uint8_t)place->layers[0].index : 0;
}

/* The host has made, removed or replaced a directory that merges into this one. */
static void follow_place(struct unionfs *fs, struct node *node, struct place *place)
{
	if (same_place(node->dir->place, place))
		return;
	set_place(node, place);
	directory_reread(node);
	watchlist_remove(fs, node->dir);
	node->dir->polled_version = 0;
	watchlist_poll(fs, node->dir);
}

struct node *sighted_node(struct unionfs *fs, struct node *dir, const char *name,
			  struct sighting *sighting)
{
	const struct base_file *file = &sighting->base;
	struct record *copy;
	struct node *node;

	if (sighting->in_upper) {
		node = node_find(fs, key_in_upper(sighting->upper.st_ino));
		if (node && node->dir)
			follow_place(fs, node, sighting->place);
		return node;
	}

	node = node_find(fs, key_at(dir, name));
	if (node && sighting_exists(sighting) && is_base_file(node, file)) {
		if (node->dir)
			follow_place(fs, node, file->place);
		return node;
	}
	if (node)
		node_detach(fs, node);
	if (!sighting_exists(sighting) || file->place)
		return NULL;

	uint64_t ino = number_base_file(fs, file, &copy);
	node = node_find(fs, copy ? key_in_upper(copy->upper_ino) : key_shared(ino));
	if (node && !copy && !is_base_file(node, file))
		node_unhash(fs, take_pointer(&node));
	return node;
}

static int new_upper_node(struct unionfs *fs, struct node *dir, const char *name,
			  struct sighting *sighting)
{
	const struct stat *st = &sighting->upper;
	struct record *record = index_by_upper(&fs->upper.index, st->st_ino);
	struct node *node = node_new(fs, key_in_upper(st->st_ino), dir, name,
				     record ? record->facts.mode : st->st_mode);

	sighting->held.node = node;
	node->in_upper = true;
	node->record = record;
	node->ino = record && record->facts.origin ? record->facts.origin
		    : sighting->place		   ? sighting->place->ino
						   : inode_number(INO_UPPER_TAG, st->st_ino);
	if (!node->dir)
		return 0;

	AUTO_UNPIN struct handle *own = NULL;
	set_place(node, sighting->place);
	node->dir->moved = sighting->moved;

	int rc = upper_directory(fs, node, &own);
	return rc < 0 ? rc : upper_read_mark(own->fd, &node->record);
}

static struct node *new_base_node(struct unionfs *fs, struct node *dir, const char *name,
				  const struct base_file *file)
{
	struct record *copy = NULL;
	uint64_t ino = number_base_file(fs, file, &copy);
	bool shared = !file->place && file->st.st_nlink > 1;
	struct key key = copy	  ? key_in_upper(copy->upper_ino)
			 : shared ? key_shared(ino)
				  : key_at(dir, name);
	/* This name does not lead to a copy in the upper layer; its record does. */
	struct node *node = node_new(fs, key, dir, copy ? NULL : name, file->st.st_mode);

	node->ino = ino;
	node->born = file->born;
	node->version = version_of(&file->st);
	node->shared = shared;
	node->in_upper = copy;
	node->record = copy;
	if (node->dir) {
		set_place(node, file->place);
		node->dir->polled_version = node->version;
	}
	return node;
}

/* The file has been reached by this name, which may not be the one that its node is at. */
static void note_name(struct unionfs *fs, struct node *node, struct node *dir, const char *name,
		      const struct sighting *sighting)
{
	const struct verdict *verdict = &sighting->base.verdict;

	if (!node_is_at(node, dir, name)) {
		bool better_here =
			node->in_upper ? node->detached && sighting->in_upper : !node->copying;

		if (!node->detached)
			node_add_name(node, node->parent, node->name);
		if (better_here)
			node_move(fs, node, dir, name);
		else
			node_add_name(node, dir, name);
	}
	if (!node->in_upper && node_is_at(node, dir, name))
		node->layer = (uint8_t)sighting->base.layer;

	node->read_only |= dir->read_only || verdict->read_only ||
			   (sighting->place && sighting->place->match.verdict.read_only);
	node->frozen = sighting->in_base && !sighting->whiteout && verdict->frozen;
}

int resolve(struct unionfs *fs, struct node *dir, const char *name, unsigned flags,
	    struct sighting *sighting)
{
	int rc = sight(fs, dir, name, flags, sighting);
	if (rc < 0)
		return rc;

	struct node *node = sighted_node(fs, dir, name, sighting);
	if (node)
		sighting->held = node_hold(fs, node);
	else if (sighting->in_upper)
		rc = new_upper_node(fs, dir, name, sighting);
	else if (sighting_exists(sighting))
		sighting->held.node = new_base_node(fs, dir, name, &sighting->base);

	node = sighting->held.node;
	if (rc < 0 || !node)
		return rc;
	note_name(fs, node, dir, name, sighting);
	if (sighting->in_upper) {
		sighting->attributes = sighting->upper;
		attributes_from_upper(fs, node, &sighting->attributes);
	} else if (!node->in_upper) {
		attributes_from_base(fs, node, &sighting->base, &sighting->attributes);
	} else {
		return attributes_of(fs, node, &sighting->attributes);
	}
	return 0;
}

void entry_from(struct sighting *sighting, struct entry *entry)
{
	entry->node = take_pointer(&sighting->held.node);
	entry->attributes = sighting->attributes;
	/* Each request for a hidden name is worth a notice. */
	entry->name_lasts = entry->attributes_last = !sighting->hidden;
	if (entry->node)
		entry_lifetimes(entry);
}

int union_entry(struct unionfs *fs, struct node *dir, const char *name, struct entry *entry)
{
	LOCKED(fs);
	AUTO_SIGHTING struct sighting sighting;
	int rc = resolve(fs, dir, name, 0, &sighting);

	if (rc < 0)
		return rc;
	if (sighting.hidden && !sighting.in_upper)
		fs_notice(fs, NOTICE_HIDDEN, dir->dir->place, name);
	if (sighting.in_base && !sighting.whiteout)
		fs_notice(fs, NOTICE_USED, dir->dir->place, name);
	entry_from(&sighting, entry);
	return 0;
}

int union_lookup(struct unionfs *fs, struct node *dir, const char *name, struct node **result,
		 struct stat *attributes)
{
	struct entry entry;
	int rc = union_entry(fs, dir, name, &entry);

	if (rc < 0 || !entry.node)
		return rc < 0 ? rc : -ENOENT;
	*result = entry.node;
	if (attributes)
		*attributes = entry.attributes;
	return 0;
}
