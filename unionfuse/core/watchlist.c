#include "unionfuse/core/watchlist.h"

#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <utlist.h>

#include "common/alloc.h"
#include "common/io.h"

/* IN_CLOSE_WRITE is all that a change through a shared mapping gives. */
#define EVENTS                                                                                     \
	(IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE |                \
	 IN_EXCL_UNLINK | IN_ONLYDIR)

struct watched *watchlist_find(struct unionfs *fs, int wd)
{
	struct watched *watched;

	HASH_FIND_INT(fs->watchlist.by_wd, &wd, watched);
	return watched;
}

static void join(struct unionfs *fs, struct directory *dir, int wd)
{
	struct watched *watched = watchlist_find(fs, wd);

	for (size_t i = 0; i < dir->wd_count; i++)
		if (dir->wds[i] == wd)
			return;
	if (!watched) {
		watched = xalloc(sizeof(*watched));
		watched->wd = wd;
		HASH_ADD_INT(fs->watchlist.by_wd, wd, watched);
	}
	APPEND(watched->dirs, watched->count, dir);
	APPEND(dir->wds, dir->wd_count, wd);
}

static void leave(struct unionfs *fs, struct directory *dir, int wd)
{
	struct watched *watched = watchlist_find(fs, wd);
	size_t i = 0;

	while (watched->dirs[i] != dir)
		i++;
	watched->dirs[i] = watched->dirs[--watched->count];
	if (watched->count > 0)
		return;
	/* Fails if the directory was deleted, which ends its watch too. */
	(void)inotify_rm_watch(fs->watchlist.inotify_fd, wd);
	HASH_DEL(fs->watchlist.by_wd, watched);
	free(watched->dirs);
	free(watched);
}

void watchlist_remove(struct unionfs *fs, struct directory *dir)
{
	while (dir->wd_count > 0)
		leave(fs, dir, dir->wds[--dir->wd_count]);
	free(take_pointer(&dir->wds));
	if (dir->polled)
		DL_DELETE(fs->watchlist.polled, dir);
	dir->polled = dir->followed = false;
}

void watchlist_poll(struct unionfs *fs, struct directory *dir)
{
	struct watchlist *list = &fs->watchlist;

	dir->followed = true;
	if (dir->polled || list->wake_fd < 0)
		return;
	if (!list->polled && eventfd_write(list->wake_fd, 1) < 0)
		abort();
	DL_APPEND(list->polled, dir);
	dir->polled = true;
}

static int add_watch(int inotify_fd, struct place *place, const struct place_layer *layer)
{
	AUTO_UNPIN struct handle *handle = NULL;
	int rc = place_open(place, layer->index, &handle);

	if (rc < 0 || layer->remote)
		return rc < 0 ? rc : -EREMOTE;
	return SYS(inotify_add_watch(inotify_fd, fd_path(handle->fd).text, EVENTS));
}

static bool watch_layers(struct unionfs *fs, struct directory *dir)
{
	AUTO_PLACE struct place *place = place_hold(dir->place);
	int inotify_fd = fs->watchlist.inotify_fd;

	for (size_t i = 0; place && i < place->layer_count; i++) {
		int wd =
			inotify_fd < 0
				? -EAGAIN
				: WITHOUT_LOCK(fs, add_watch(inotify_fd, place, &place->layers[i]));

		if (wd >= 0)
			join(fs, dir, wd);
		/* What is absent or closed to us shows nothing, and its parent tells if that ends.
		 */
		else if (wd != -ENOENT && wd != -EACCES)
			return false;
	}
	return place == dir->place;
}

void watchlist_follow(struct unionfs *fs, struct directory *dir)
{
	if (dir->followed || !dir->place || fs->watchlist.wake_fd < 0)
		return;
	if (!watch_layers(fs, dir))
		watchlist_poll(fs, dir);
	dir->followed = true;
}

void watchlist_promote(struct unionfs *fs, struct directory *dir)
{
	if (!watch_layers(fs, dir) || !dir->polled)
		return;
	DL_DELETE(fs->watchlist.polled, dir);
	dir->polled = false;
}
