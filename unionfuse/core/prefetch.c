#include "unionfuse/core/prefetch.h"

#include <sys/mman.h>

#include "common/alloc.h"
#include "common/units.h"
#include "unionfuse/core/attributes.h"
#include "unionfuse/core/locate.h"

#define LARGEST_FILE (128 * KIB)

enum {
	/* Files fetched on the strength of one miss, and how many may wait in all. */
	WINDOW = 128,
	QUEUE_SIZE = 1024,
	/* Credit grows with each sign of a scan, and each window fetched on a guess costs one. */
	ENOUGH_CREDIT = 3,
	MOST_CREDIT = 6,
};

struct prefetcher {
	pthread_t thread;
	pthread_cond_t work, stored;
	bool stopping;

	struct held queue[QUEUE_SIZE];
	size_t first, count;

	/* The file being stored, from `buffer`. */
	const struct node *current;
	char *buffer;
	bool revoked;
};

/* Called without the lock. Only the version that the kernel knows will do. */
static ssize_t load(const struct origin *origin, uint32_t version, char *buffer)
{
	struct base_file file;
	AUTO_CLOSE int fd = origin_open(origin, &file);

	if (fd < 0 || version_of(&file.st) != version)
		return -ESTALE;

	ssize_t length = SYS(read(fd, buffer, LARGEST_FILE));
	return length == file.st.st_size ? length : -ESTALE;
}

static void fetch(struct unionfs *fs, struct prefetcher *prefetcher, struct node *node)
{
	AUTO_ORIGIN struct origin origin;
	const struct cache_hooks hooks = fs->hooks;
	uint32_t version = node->version;

	origin_of(node, &origin);

	ssize_t length = WITHOUT_LOCK(fs, load(&origin, version, prefetcher->buffer));
	if (length <= 0 || !node->fetchable)
		return;

	prefetcher->current = node;
	(void)WITHOUT_LOCK(fs,
			   hooks.store(hooks.context, node, prefetcher->buffer, (size_t)length));
	prefetcher->current = NULL;
	node->fetchable = false;
	pthread_cond_broadcast(&prefetcher->stored);

	if (prefetcher->revoked &&
	    mprotect(prefetcher->buffer, LARGEST_FILE, PROT_READ | PROT_WRITE) < 0)
		abort();
	prefetcher->revoked = false;
	/* The host changed the file, and the watcher's notice may have come before the store. */
	if (node->version != version)
		fs_forget_later(fs, node, NULL, NULL);
}

static struct held dequeue(struct prefetcher *prefetcher)
{
	struct held next = prefetcher->queue[prefetcher->first];

	prefetcher->first = (prefetcher->first + 1) % QUEUE_SIZE;
	prefetcher->count--;
	return next;
}

/* Returns false once it is time to stop. */
static bool fetch_next(struct unionfs *fs)
{
	LOCKED(fs);
	struct prefetcher *prefetcher = fs->prefetch.worker;

	while (prefetcher->count == 0 && !prefetcher->stopping)
		pthread_cond_wait(&prefetcher->work, &fs->lock);
	if (prefetcher->count == 0)
		return false;

	AUTO_HELD struct held next = dequeue(prefetcher);
	if (next.node->fetchable && !next.node->detached && !prefetcher->stopping)
		fetch(fs, prefetcher, next.node);
	return true;
}

static void *work(void *fs)
{
	while (fetch_next(fs))
		continue;
	return NULL;
}

/* NULL if there can be none, and then the kernel simply asks for each file. */
static struct prefetcher *prefetcher_of(struct unionfs *fs)
{
	if (fs->prefetch.worker)
		return fs->prefetch.worker;

	char *buffer = mmap(NULL, LARGEST_FILE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	if (buffer == MAP_FAILED)
		return NULL;

	struct prefetcher *prefetcher = xalloc(sizeof(*prefetcher));
	prefetcher->work = prefetcher->stored = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	prefetcher->buffer = buffer;
	if (pthread_create(&prefetcher->thread, NULL, work, fs) == 0)
		return fs->prefetch.worker = prefetcher;
	(void)munmap(buffer, LARGEST_FILE);
	free(prefetcher);
	return NULL;
}

/* Queue a window of files, and leave the one behind it for the kernel to ask for. */
static void queue_from(struct unionfs *fs, struct node *node)
{
	struct prefetcher *prefetcher = prefetcher_of(fs);
	unsigned queued = 0;

	for (unsigned seen = 0; prefetcher && node && seen < 4 * WINDOW;
	     node = node->next, seen++) {
		if (!node->fetchable || node->queued || node->probe)
			continue;
		if (queued == WINDOW || prefetcher->count == QUEUE_SIZE) {
			node->probe = true;
			break;
		}
		node->queued = true;
		prefetcher->queue[(prefetcher->first + prefetcher->count++) % QUEUE_SIZE] =
			node_hold(fs, node);
		queued++;
	}
	if (queued > 0)
		pthread_cond_signal(&prefetcher->work);
}

void prefetch_offer(struct unionfs *fs, struct node *node, const struct stat *attributes)
{
	/* Only a node that is new: of any other, the kernel may be writing a page right now. */
	if (fs->hooks.store && node->references == 1 && !node->spared && !node->in_upper &&
	    !node->shared && node->version && S_ISREG(attributes->st_mode) &&
	    attributes->st_size > 0 && (uint64_t)attributes->st_size <= LARGEST_FILE)
		node->fetchable = !place_layer(node->parent->dir->place, node->layer)->remote;
}

void prefetch_after_listing(struct unionfs *fs, struct node *dir)
{
	struct node *first = dir->dir->children;

	if (fs->prefetch.credit < ENOUGH_CREDIT)
		return;
	while (first && (!first->fetchable || first->queued))
		first = first->next;
	if (!first)
		return;
	/* What is stored is never asked for, so one file is left out to tell if the scan goes on.
	 */
	first->probe = true;
	fs->prefetch.credit--;
	queue_from(fs, first->next);
}

void prefetch_after_miss(struct unionfs *fs, struct node *node)
{
	struct prefetch *prefetch = &fs->prefetch;
	bool scanning = node->probe || node->queued || prefetch->last_dir == node->parent;

	if (node->fetchable) {
		prefetch->last_dir = node->parent;
		if (scanning && prefetch->credit < MOST_CREDIT)
			prefetch->credit++;
		if (scanning && !node->queued && prefetch->credit >= ENOUGH_CREDIT)
			queue_from(fs, node->next);
	}
	prefetch_spare(fs, node);
}

/*
 * The store may be waiting for a page that this very request has locked, so we cannot wait for it.
 * But the kernel reads each page of our buffer only once it holds the lock of the page to fill.
 */
void prefetch_spare(struct unionfs *fs, struct node *node)
{
	struct prefetcher *prefetcher = fs->prefetch.worker;

	node->fetchable = false;
	node->spared = true;
	if (!prefetcher || prefetcher->current != node || prefetcher->revoked)
		return;
	if (mprotect(prefetcher->buffer, LARGEST_FILE, PROT_NONE) < 0)
		abort();
	prefetcher->revoked = true;
}

void prefetch_await(struct unionfs *fs, struct node *node)
{
	struct prefetcher *prefetcher = fs->prefetch.worker;

	prefetch_spare(fs, node);
	while (prefetcher && prefetcher->current == node)
		pthread_cond_wait(&prefetcher->stored, &fs->lock);
}

void prefetch_stop(struct unionfs *fs)
{
	struct prefetcher *prefetcher = fs->prefetch.worker;

	if (!prefetcher)
		return;
	prefetcher->stopping = true;
	pthread_cond_signal(&prefetcher->work);
	if (WITHOUT_LOCK(fs, pthread_join(prefetcher->thread, NULL)) != 0 ||
	    munmap(prefetcher->buffer, LARGEST_FILE) < 0)
		abort();
	free(take_pointer(&fs->prefetch.worker));
}
