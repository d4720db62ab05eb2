/*
 * The thread that follows the base. Unless the union is long-lived, it opens inotify only at its
 * first round of polling: closing inotify waits out a grace period in the kernel, which a jail that
 * ends at once should not pay.
 */
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <time.h>
#include <utlist.h>

#include "common/alloc.h"
#include "common/units.h"
#include "unionfuse/core/prefetch.h"
#include "unionfuse/core/refresh.h"
#include "unionfuse/core/watchlist.h"

#define POLL_INTERVAL (250 * MILLISECOND)
/* Polling takes no more than one part in this many of a core. */
#define POLL_SHARE 8
/* Lets the events of a busy host gather, so that the kernel can merge them. */
#define GATHERING (2 * MILLISECOND)

#define NAME_EVENTS (IN_CREATE | IN_DELETE | IN_MOVE)

/* Directories to visit while the lock comes and goes. */
struct round {
	struct held *dirs;
	size_t count;
};

static void round_add(struct unionfs *fs, struct round *round, struct directory *dir)
{
	APPEND(round->dirs, round->count, node_hold(fs, dir->node));
}

static void round_release(struct round *round)
{
	for (size_t i = 0; i < round->count; i++)
		held_drop(&round->dirs[i]);
	free(round->dirs);
}

static void poll_everything(struct unionfs *fs)
{
	for (struct watched *watched = fs->watchlist.by_wd; watched; watched = watched->hh.next)
		for (size_t i = 0; i < watched->count; i++)
			watchlist_poll(fs, watched->dirs[i]);
}

static void handle_event(struct unionfs *fs, const struct inotify_event *event)
{
	LOCKED(fs);
	AUTO(round_release) struct round round = { 0 };
	const struct watched *watched = watchlist_find(fs, event->wd);

	if (event->mask & IN_Q_OVERFLOW)
		poll_everything(fs);
	for (size_t i = 0; watched && i < watched->count; i++)
		round_add(fs, &round, watched->dirs[i]);

	for (size_t i = 0; i < round.count; i++) {
		struct node *dir = round.dirs[i].node;

		if (event->len == 0) {
			/* Its attributes changed, or it was deleted or unmounted. Start over. */
			fs_forget_later(fs, dir, NULL, NULL);
			watchlist_poll(fs, dir->dir);
			continue;
		}
		/* The name first: forgetting it waits for a listing that is under way. */
		refresh_name(fs, dir, event->name, true);
		if (event->mask & NAME_EVENTS)
			refresh_listing(fs, dir, event->mask & IN_ISDIR);
	}
}

static void read_events(struct unionfs *fs, int inotify_fd)
{
	_Alignas(struct inotify_event) char buffer[16384];
	ssize_t length = read(inotify_fd, buffer, sizeof(buffer));
	const struct inotify_event *event;

	for (ssize_t at = 0; at < length; at += (ssize_t)(sizeof(*event) + event->len)) {
		event = (const void *)(buffer + at);
		handle_event(fs, event);
	}
	if (length < (ssize_t)sizeof(buffer) / 2)
		(void)nanosleep(&(struct timespec){ .tv_nsec = GATHERING }, NULL);
}

/* Past the user's limit on instances this fails, and we go on polling. */
static void open_inotify(struct watchlist *list)
{
	if (list->inotify_fd < 0)
		list->inotify_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
}

static void poll_directories(struct unionfs *fs)
{
	LOCKED(fs);
	AUTO(round_release) struct round round = { 0 };
	struct watchlist *list = &fs->watchlist;
	struct directory *dir;

	open_inotify(list);
	DL_FOREACH(list->polled, dir)
		round_add(fs, &round, dir);
	for (size_t i = 0; i < round.count && !list->stopping; i++) {
		watchlist_promote(fs, round.dirs[i].node->dir);
		refresh_all(fs, round.dirs[i].node);
	}
}

/* Returns false once it is time to stop. `*due` is when to poll next, or 0 for never. */
static bool plan(struct unionfs *fs, uint64_t delay, uint64_t *due, int *inotify_fd)
{
	LOCKED(fs);

	if (!fs->watchlist.polled)
		*due = 0;
	else if (!*due)
		*due = monotonic_now() + delay;
	*inotify_fd = fs->watchlist.inotify_fd;
	return !fs->watchlist.stopping;
}

static void *watch(void *context)
{
	struct unionfs *fs = context;
	struct pollfd fds[] = { { .events = POLLIN }, { fs->watchlist.wake_fd, POLLIN, 0 } };
	uint64_t due = 0, delay = POLL_INTERVAL;

	while (plan(fs, delay, &due, &fds[0].fd)) {
		uint64_t now = monotonic_now();

		if (due && now >= due) {
			poll_directories(fs);
			delay = MAX(POLL_INTERVAL, (monotonic_now() - now) * POLL_SHARE);
			due = 0;
			continue;
		}
		if (poll(fds, ARRAY_SIZE(fds), due ? (int)((due - now) / MILLISECOND) + 1 : -1) <=
		    0)
			continue;
		if (fds[0].revents)
			read_events(fs, fds[0].fd);
		if (fds[1].revents && eventfd_read(fds[1].fd, &(eventfd_t){ 0 }) < 0)
			abort();
	}
	return NULL;
}

int union_watch(struct unionfs *fs, const struct cache_hooks *hooks)
{
	LOCKED(fs);
	struct watchlist *list = &fs->watchlist;

	refresh_from_now(fs, fs->root);
	if (fs->config.long_lived)
		open_inotify(list);
	list->wake_fd = SYS(eventfd(0, EFD_CLOEXEC));

	int rc =
		list->wake_fd < 0 ? list->wake_fd : -pthread_create(&list->thread, NULL, watch, fs);
	if (rc < 0)
		close_fd(&list->wake_fd);
	else
		fs->hooks = *hooks;
	return rc;
}

void union_unwatch(struct unionfs *fs)
{
	LOCKED(fs);
	struct watchlist *list = &fs->watchlist;

	prefetch_stop(fs);
	list->stopping = true;
	if (eventfd_write(list->wake_fd, 1) < 0 ||
	    WITHOUT_LOCK(fs, pthread_join(list->thread, NULL)))
		abort();
	close_fd(&list->wake_fd);
	fs->hooks = (struct cache_hooks){ 0 };
}
