/* Reading a directory. A listing offers the names, and a lookup has the last word on each. */
#include "unionfuse/core/readdir.h"

#include <dirent.h>

#include "unionfuse/core/directory.h"
#include "unionfuse/core/lookup.h"
#include "unionfuse/core/prefetch.h"

/* The directory's listing, made anew only for a reader that starts over and could miss a name. */
static int current_listing(struct unionfs *fs, struct node *dir, bool from_start,
			   struct listing **result)
{
	struct listing **kept = &dir->dir->listing;

	if (*kept && !(from_start && (*kept)->incomplete)) {
		*result = listing_hold(*kept);
		return 0;
	}

	uint32_t generation = dir->dir->generation;
	int rc = directory_list(fs, dir, result);
	if (rc < 0)
		return rc;
	(*result)->incomplete = generation != dir->dir->generation;
	listing_drop(kept);
	*kept = listing_hold(*result);
	return 0;
}

/* Returns whether the name still exists. */
static bool describe(struct unionfs *fs, struct node *dir, const char *name,
		     const struct listed *item, struct entry *entry)
{
	AUTO_SIGHTING struct sighting sighting;
	/* A hung mount must not hang the listing of its parent. */
	unsigned flags = item->type == DT_DIR ? FIND_WITHOUT_WAITING : 0;
	int rc = resolve(fs, dir, name, flags, &sighting);

	if (rc < 0) {
		*entry = (struct entry){ .attributes.st_mode = (mode_t)DTTOIF(item->type) };
		entry->attributes.st_ino = rc == -EXDEV ? sighting.base.ino : item->ino;
		return rc != -ENOENT;
	}
	if (!sighting.held.node)
		return false;
	prefetch_offer(fs, sighting.held.node, &sighting.attributes);
	/* A name that arrives with its node is never looked up, so its use would go unreported. */
	if (fs->config.report_use)
		*entry = (struct entry){ .attributes = sighting.attributes };
	else
		entry_from(&sighting, entry);
	return true;
}

static void add_dots(const struct node *dir, off_t cookie, const struct reader *reader)
{
	struct entry entry = { .attributes = { .st_mode = S_IFDIR, .st_ino = dir->ino } };

	if (cookie < 1 && reader->fits(reader->context, "."))
		reader->add(reader->context, ".", &entry, 1);
	entry.attributes.st_ino = dir->parent ? dir->parent->ino : dir->ino;
	if (cookie < 2 && reader->fits(reader->context, ".."))
		reader->add(reader->context, "..", &entry, 2);
}

int union_readdir(struct unionfs *fs, struct node *dir, off_t cookie, const struct reader *reader)
{
	LOCKED(fs);
	AUTO_LISTING struct listing *listing = NULL;
	int rc = dir->dir ? current_listing(fs, dir, cookie == 0, &listing) : -ENOTDIR;
	bool finished = cookie >= FIRST_COOKIE - 1;

	if (rc < 0)
		return rc;
	add_dots(dir, cookie, reader);
	for (size_t i = listing_seek(listing, cookie); i < listing->count; i++) {
		struct listed *item = &listing->items[i];
		const char *name = listed_name(listing, item);
		struct entry entry;

		if (item->absent)
			continue;
		if (!reader->fits(reader->context, name))
			return 0;
		if (describe(fs, dir, name, item, &entry)) {
			reader->add(reader->context, name, &entry, item->cookie);
			finished = false;
		} else {
			/* Programs that delete a batch and start over must not go quadratic. */
			item->absent = true;
		}
	}
	if (finished && dir->dir->listing == listing) {
		listing_drop(&dir->dir->listing);
		prefetch_after_listing(fs, dir);
	}
	return 0;
}

/* Returns as a name_visitor does, which is called without the lock. */
static int each_name(struct unionfs *fs, struct node *dir, name_visitor *visit, void *context)
{
	AUTO_LISTING struct listing *listing = NULL;
	int rc = dir->dir ? directory_list(fs, dir, &listing) : -ENOTDIR;

	for (size_t i = 0; rc == 0 && i < listing->count; i++) {
		const char *name = listed_name(listing, &listing->items[i]);

		if (listing->items[i].absent)
			continue;

		AUTO_SIGHTING struct sighting sighting;
		if (sight(fs, dir, name, 0, &sighting) < 0 || sighting_exists(&sighting))
			rc = WITHOUT_LOCK(fs, visit(context, name));
	}
	return rc;
}

int union_each_name(struct unionfs *fs, struct node *dir, name_visitor *visit, void *context)
{
	LOCKED(fs);

	return each_name(fs, dir, visit, context);
}

static int not_empty(void *context, const char *name)
{
	(void)context;
	(void)name;
	return -ENOTEMPTY;
}

int check_empty(struct unionfs *fs, struct node *dir)
{
	return each_name(fs, dir, not_empty, NULL);
}
