/*
 * The union's own state, and its one lock.
 *
 * The lock covers the nodes and every change to the upper layer's names. It is let go around all
 * that can be slow: each look at the base, and all file data. An operation therefore gathers
 * what it needs first, and then makes its change without letting go. Functions in core/ are
 * called with the lock held, and say "May let go" if they do.
 */
#pragma once

#include <pthread.h>

#include "unionfuse/base/base.h"
#include "unionfuse/live.h"
#include "unionfuse/upper/upper.h"

/* The base directories that callers have looked into (watchlist.h). */
struct watchlist {
	/* -1 until the watcher has opened it. */
	int inotify_fd;
	/* Tells the watcher that `polled` is no longer empty. -1 if there is no watcher. */
	int wake_fd;
	struct watched *by_wd;
	struct directory *polled;
	pthread_t thread;
	bool stopping;
};

/* See prefetch.h. */
struct prefetch {
	/* How sure we are that a program is reading all it lists, and where it last read. */
	unsigned credit;
	const struct node *last_dir;
	struct prefetcher *worker;
};

struct unionfs {
	pthread_mutex_t lock;
	/* Signalled when any copy-up ends. */
	pthread_cond_t copied;

	/* Its arrays are not ours, and are read only at open. */
	struct union_config config;
	struct base base;
	struct upper upper;
	struct node *root, *nodes;
	/* The directory in which union_resolve() last looked, with a reference. */
	struct node *trail_end;
	struct watchlist watchlist;
	struct prefetch prefetch;
	struct cache_hooks hooks;
};

struct unionfs *fs_enter(struct unionfs *fs);
/* Unlocks, and then does what this thread has put off. */
void fs_leave(struct unionfs **fs);

/* Hold the lock to the end of the scope. Guards declared later release under it. */
#define LOCKED(fs) AUTO(fs_leave) struct unionfs *locked_ = fs_enter(fs)

#define WITHOUT_LOCK(fs, call)                                                                     \
	({                                                                                         \
		pthread_mutex_unlock(&(fs)->lock);                                                 \
		__auto_type unlocked_ = (call);                                                    \
		pthread_mutex_lock(&(fs)->lock);                                                   \
		unlocked_;                                                                         \
	})

/*
 * Put off until the lock is left: tell the cache to forget the contents of `node`; or, if there
 * is no `node` or the cache lacks it, `name` in `dir`. Either half may be NULL.
 */
void fs_forget_later(struct unionfs *fs, const struct node *node, const struct node *dir,
		     const char *name);

/* Put off the unpinning: the last close of a large deleted file takes long. */
void fs_unpin_later(struct handle *pinned);

void fs_notice(struct unionfs *fs, enum union_notice notice, const struct place *dir,
	       const char *name);

/* Passes `rc` on, and gives notice if it says that the upper layer is full. */
int fs_check_full(struct unionfs *fs, int rc);

/* Write down in the ledger which version of a base file the union has taken. */
void fs_note_taken(struct unionfs *fs, const struct place *dir, const char *name,
		   const struct base_file *file);
