#include "unionfuse/core/refresh.h"

#include <dirent.h>
#include <utlist.h>

#include "common/alloc.h"
#include "common/strings.h"
#include "unionfuse/core/attributes.h"
#include "unionfuse/core/directory.h"
#include "unionfuse/core/locate.h"
#include "unionfuse/core/lookup.h"
#include "unionfuse/core/prefetch.h"
#include "unionfuse/hash.h"

static void settle_outdated(struct unionfs *fs, struct node *node)
{
	if (node->outdated)
		fs_forget_later(fs, node, NULL, NULL);
	node->outdated = false;
}

void refresh_name(struct unionfs *fs, struct node *dir, const char *name, bool surely)
{
	AUTO_SIGHTING struct sighting sighting;

	if (sight(fs, dir, name, 0, &sighting) < 0)
		return;

	struct node *node = sighted_node(fs, dir, name, &sighting);
	uint32_t version = sighting.in_base ? version_of(&sighting.base.st) : 0;
	if (node)
		settle_outdated(fs, node);
	if (sighting.in_upper || sighting.whiteout)
		return;
	/* Forgetting a name unmounts what is mounted on it, so one that still holds is kept. */
	if (!node || !node_is_at(node, dir, name))
		fs_forget_later(fs, NULL, dir, name);
	if (!node || node->in_upper || (!surely && version && version == node->version))
		return;
	node->version = version;
	prefetch_spare(fs, node);
	fs_forget_later(fs, node, dir, name);
}

void refresh_listing(struct unionfs *fs, struct node *dir, bool of_subdirectory)
{
	AUTO_UNPIN struct handle *upper = NULL;

	if (of_subdirectory)
		directory_reread(dir);
	else
		directory_gained(dir, DT_UNKNOWN);
	/* Programs that cache a listing go by its mtime. */
	if (dir->in_upper && upper_directory(fs, dir, &upper) == 0)
		(void)touch_directory(upper->fd);
	fs_forget_later(fs, dir, NULL, NULL);
}

/* Called without the lock. */
static uint32_t version_of_place(struct place *place)
{
	uint32_t version = 0;

	for (size_t i = 0; i < place->layer_count; i++) {
		struct base_file file;
		uint32_t own = layers_stat(place, place->layers[i].index, "", &file) == 0
				       ? version_of(&file.st)
				       : 1;

		if (!own)
			return 0;
		version = i == 0 ? own : (uint32_t)hash_mix(version, own) | 1;
	}
	return version;
}

void refresh_from_now(struct unionfs *fs, struct node *dir)
{
	AUTO_PLACE struct place *place = place_hold(dir->dir->place);

	dir->dir->polled_version = WITHOUT_LOCK(fs, version_of_place(place));
}

static int add_name(void *context, const struct layer_entry *entry)
{
	struct strings *names = context;

	APPEND(names->items, names->count, xstrdup(entry->name));
	return 0;
}

void refresh_all(struct unionfs *fs, struct node *dir)
{
	AUTO_PLACE struct place *place = place_hold(dir->dir->place);
	uint32_t version = place ? WITHOUT_LOCK(fs, version_of_place(place)) : 1;
	bool changed = !version || version != dir->dir->polled_version;
	AUTO(strings_release) struct strings names = { 0 };
	struct node *child;

	dir->dir->polled_version = version;
	DL_FOREACH(dir->dir->children, child) {
		settle_outdated(fs, child);
		if (!child->detached && (child->dir || !child->in_upper))
			APPEND(names.items, names.count, xstrdup(child->name));
	}
	/* Any name that it has now may be one that the cache remembers as absent. */
	if (changed && place)
		(void)WITHOUT_LOCK(fs, base_scan(&fs->base, place, add_name, &names));

	for (size_t i = 0; i < names.count; i++) {
		refresh_name(fs, dir, names.items[i], false);
		/* At once: a name that is unknown now may have a mount on it a moment later. */
		fs_leave(&fs);
		fs_enter(fs);
	}
	if (changed) {
		directory_reread(dir);
		fs_forget_later(fs, dir, NULL, NULL);
	}
}
