#include "unionfuse/core/directory.h"

#include <dirent.h>

#include "unionfuse/core/locate.h"
#include "unionfuse/core/watchlist.h"

int directory_list(struct unionfs *fs, struct node *dir, struct listing **result)
{
	watchlist_follow(fs, dir->dir);

	AUTO_LISTING struct listing *listing = listing_new();
	AUTO_PLACE struct place *place = place_hold(dir->detached ? NULL : dir->dir->place);
	AUTO_UNPIN struct handle *upper = NULL;
	int rc = dir->in_upper && !dir->detached ? upper_directory(fs, dir, &upper) : 0;

	/* A copy-up meanwhile adds only a name that the base has too. */
	pthread_mutex_unlock(&fs->lock);
	if (rc == 0 && upper)
		rc = listing_add_upper(listing, upper->fd);
	if (rc == 0 && place)
		rc = listing_add_base(listing, &fs->base, place);
	listing_merge(listing);
	pthread_mutex_lock(&fs->lock);

	if (rc < 0)
		return rc;
	*result = take_pointer(&listing);
	return 0;
}

nlink_t directory_links(struct unionfs *fs, struct node *dir)
{
	if (dir->detached)
		return 0;
	if (dir->dir->subdirectories >= 0)
		return 2 + (nlink_t)dir->dir->subdirectories;

	AUTO_LISTING struct listing *listing = NULL;
	uint32_t generation = dir->dir->generation;
	int32_t count = 0;

	/* Whoever inspects a layer wants its changes, and should not pay for reading the base. */
	if (fs->config.inspect || directory_list(fs, dir, &listing) < 0)
		return 1;
	for (size_t i = 0; i < listing->count; i++)
		count += !listing->items[i].absent && listing->items[i].type == DT_DIR;
	if (generation == dir->dir->generation)
		dir->dir->subdirectories = count;
	return 2 + (nlink_t)count;
}

void directory_gained(struct node *dir, unsigned type)
{
	dir->dir->generation++;
	if (type == DT_DIR && dir->dir->subdirectories >= 0)
		dir->dir->subdirectories++;
	/* A reader that is under way need not see the name, but the next one must. */
	if (dir->dir->listing)
		dir->dir->listing->incomplete = true;
}

void directory_lost(struct node *dir, unsigned type)
{
	dir->dir->generation++;
	if (type == DT_DIR && dir->dir->subdirectories > 0)
		dir->dir->subdirectories--;
}

void directory_reread(struct node *dir)
{
	directory_gained(dir, DT_UNKNOWN);
	dir->dir->subdirectories = -1;
}
