#include "unionfuse/handle.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <utlist.h>

#include "common/alloc.h"

enum {
	TABLE_SIZE = 1024
};

static struct {
	pthread_mutex_t lock;
	/* Least recently used first. Being in a slot counts as one pin. */
	struct handle *list;
	size_t count, capacity;
} cache = { PTHREAD_MUTEX_INITIALIZER, .capacity = 16 };

void handles_prepare(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return;

	rlim_t table = MIN(limit.rlim_cur, TABLE_SIZE);
	pthread_mutex_lock(&cache.lock);
	cache.capacity = table / 2;
	pthread_mutex_unlock(&cache.lock);

	/* Once there are threads, each doubling of the kernel's table waits out a grace period. */
	AUTO_CLOSE int highest = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, (int)table - 1);
}

/* Returns the handle if that was its last pin, for the caller to close outside the lock. */
static struct handle *evict(struct handle *handle)
{
	if (!handle)
		return NULL;
	DL_DELETE(cache.list, handle);
	cache.count--;
	*handle->slot = NULL;
	return --handle->pins == 0 ? handle : NULL;
}

static void destroy(struct handle *handle)
{
	if (handle)
		close_fd(&handle->fd);
	free(handle);
}

struct handle *handle_find(struct handle **slot)
{
	pthread_mutex_lock(&cache.lock);
	struct handle *handle = *slot;
	if (handle) {
		handle->pins++;
		DL_DELETE(cache.list, handle);
		DL_APPEND(cache.list, handle);
	}
	pthread_mutex_unlock(&cache.lock);
	return handle;
}

struct handle *handle_store(struct handle **slot, int fd)
{
	struct handle *handle = xalloc(sizeof(*handle));

	*handle = (struct handle){ .fd = fd, .pins = 2, .slot = slot };
	pthread_mutex_lock(&cache.lock);
	struct handle *evicted = evict(*slot || cache.count < cache.capacity ? *slot : cache.list);
	DL_APPEND(cache.list, handle);
	cache.count++;
	*slot = handle;
	pthread_mutex_unlock(&cache.lock);
	destroy(evicted);
	return handle;
}

void handle_clear(struct handle **slot)
{
	pthread_mutex_lock(&cache.lock);
	struct handle *evicted = evict(*slot);
	pthread_mutex_unlock(&cache.lock);
	destroy(evicted);
}

void handle_unpin(struct handle **pinned)
{
	struct handle *handle = take_pointer(pinned);

	if (!handle)
		return;
	pthread_mutex_lock(&cache.lock);
	unsigned left = --handle->pins;
	pthread_mutex_unlock(&cache.lock);
	if (left == 0)
		destroy(handle);
}
