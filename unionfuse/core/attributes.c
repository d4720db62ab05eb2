#include "unionfuse/core/attributes.h"

#include <time.h>

#include "unionfuse/core/directory.h"
#include "unionfuse/core/locate.h"
#include "unionfuse/hash.h"
#include "unionfuse/ledger.h"

uint32_t version_of(const struct stat *host)
{
	struct stamp stamp = stamp_of(host);
	struct timespec now;

	/* File times move in ticks, and a second change within this tick would leave them. */
	if (clock_gettime(CLOCK_REALTIME_COARSE, &now) < 0 ||
	    (host->st_ctim.tv_sec == now.tv_sec && host->st_ctim.tv_nsec >= now.tv_nsec))
		return 0;
	return (uint32_t)hash_mix(hash_mix(stamp.ino, stamp.size),
				  hash_mix((uint64_t)stamp.mtime, (uint64_t)stamp.ctime)) |
	       1;
}

static void finish(struct unionfs *fs, const struct node *node, struct stat *st)
{
	st->st_ino = node->ino;
	st->st_dev = 0;
	st->st_blksize = 4096;
	if (fs->config.one_owner) {
		st->st_uid = fs->config.uid;
		st->st_gid = fs->config.gid;
	}
}

void attributes_from_upper(struct unionfs *fs, struct node *node, struct stat *st)
{
	if (node->record) {
		st->st_mode = node->record->facts.mode;
		st->st_uid = node->record->facts.uid;
		st->st_gid = node->record->facts.gid;
		st->st_rdev = node->record->facts.rdev;
	}
	st->st_nlink = node->dir ? directory_links(fs, node)
				 : union_links(st->st_nlink - (node->stage != 0), node->record);
	finish(fs, node, st);
}

struct record *tally_of(struct unionfs *fs, const struct node *node, const struct base_file *file)
{
	struct record *record = node->shared ? index_by_origin(&fs->upper.index, node->ino) : NULL;

	/* When the host has changed the links since, nobody can tell which were counted. */
	return record && record->facts.tally && record->facts.born == file->born &&
			       record->facts.base_links == file->st.st_nlink
		       ? record
		       : NULL;
}

void attributes_from_base(struct unionfs *fs, struct node *node, const struct base_file *file,
			  struct stat *st)
{
	const struct record *tally = tally_of(fs, node, file);
	uint32_t version = version_of(&file->st);

	/*
	 * The kernel drops a reply that such a notice overtakes. It asks again for a file, but
	 * would check a walk by a directory's old mode; and a cached listing is the watcher's
	 * business.
	 */
	if (!node->dir && node->version != version) {
		fs_forget_later(fs, node, NULL, NULL);
		node->version = version;
	}

	*st = file->st;
	if (tally)
		st->st_nlink = union_links(1, tally);
	else if (node->detached && !node->shared)
		st->st_nlink = 0;
	else if (node->dir && (node->in_upper || node->dir->place->layer_count > 1))
		st->st_nlink = directory_links(fs, node);
	finish(fs, node, st);
}

static int stat_upper(struct unionfs *fs, struct node *node, struct stat *st)
{
	AUTO_SPOT struct spot spot = { .pinned = node->gone ? NULL : handle_find(&node->handle) };

	if (spot.pinned)
		return SYS(fstat(spot.pinned->fd, st));

	int rc = spot_of_node(fs, node, &spot);
	return rc < 0 ? rc : spot_stat(&spot, st);
}

int attributes_of(struct unionfs *fs, struct node *node, struct stat *st)
{
	struct base_file file;
	struct stat own;
	int rc = 0;

	if (!owns_attributes(node)) {
		AUTO_ORIGIN struct origin origin;

		origin_of(node, &origin);
		rc = WITHOUT_LOCK(fs, origin_stat(&origin, &file));
		if (rc == 0 && !owns_attributes(node))
			attributes_from_base(fs, node, &file, st);
		if (rc < 0 || !node->in_upper)
			return rc;
	}
	rc = stat_upper(fs, node, &own);
	if (rc < 0)
		return rc;
	if (owns_attributes(node)) {
		*st = own;
		attributes_from_upper(fs, node, st);
	} else {
		st->st_atim = own.st_atim;
		st->st_mtim = own.st_mtim;
		st->st_ctim = own.st_ctim;
	}
	return 0;
}

void entry_lifetimes(struct entry *entry)
{
	const struct node *node = entry->node;

	/* A write through another link is announced only in that link's directory. */
	entry->name_lasts = node->in_upper || !node->shared;
	/* And a change within a directory only to those who watch that directory. */
	entry->attributes_last =
		entry->name_lasts && (node->in_upper || !node->dir || node->dir->followed);
}

int union_revalidate(struct unionfs *fs, struct node *node, struct entry *entry)
{
	LOCKED(fs);

	entry->node = node;
	entry_lifetimes(entry);
	return attributes_of(fs, node, &entry->attributes);
}

int union_getattr(struct unionfs *fs, struct node *node, struct stat *attributes)
{
	LOCKED(fs);

	return attributes_of(fs, node, attributes);
}
