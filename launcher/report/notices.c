#include "launcher/report/notices.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/pathmap.h"
#include "common/scope.h"
#include "common/units.h"

/* Only pages that are written take memory. */
#define USUAL_SIZE (64 * KIB)
#define LEARNING_SIZE (16 * MIB)

enum {
	KINDS = 8
};

/*
 * Records go round the ring: a kind's digit, a path and a NUL. Positions never wrap. A run writes
 * no further once it has been round, so that its first notices, which tell most, are kept.
 */
struct shared {
	/* Where the next record goes, and where the latest run began. */
	_Atomic uint64_t end, latest_start;
	_Atomic uint64_t runs, dropped, counts[KINDS];
	char ring[];
};

struct notices {
	int fd;
	struct shared *shared;
	size_t size, capacity;

	/* The server's: what it wrote since run number `run` began. */
	struct pathmap written;
	uint64_t run;

	/* A supervisor's: how things stood when its run began. */
	uint64_t start, dropped, counts[KINDS];
};

int notices_open(int fd, struct notices **result)
{
	AUTO_CLOSE int owned = fd;
	off_t size = lseek(fd, 0, SEEK_END);
	void *shared =
		size < 0 ? MAP_FAILED
			 : mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (shared == MAP_FAILED)
		return fail(negative_errno(), "cannot map the memory for notices");
	*result = xalloc(sizeof(**result));
	**result = (struct notices){
		.fd = take_fd(&owned),
		.shared = shared,
		.size = (size_t)size,
		.capacity = (size_t)size - sizeof(struct shared),
	};
	return 0;
}

int notices_new(bool learning, struct notices **result)
{
	AUTO_CLOSE int fd = SYS(memfd_create("unionjail-notices", MFD_CLOEXEC));
	int rc = fd < 0 ? fd : SYS(ftruncate(fd, learning ? LEARNING_SIZE : USUAL_SIZE));

	if (rc < 0)
		return fail(rc, "cannot make the memory for notices");
	return notices_open(take_fd(&fd), result);
}

int notices_fd(const struct notices *notices)
{
	return notices->fd;
}

void notices_free(struct notices *notices)
{
	if (!notices)
		return;
	pathmap_clear(&notices->written);
	munmap(notices->shared, notices->size);
	close_fd(&notices->fd);
	free(notices);
}

void notices_record(void *context, enum union_notice notice, const char *base_path)
{
	struct notices *notices = context;
	struct shared *shared = notices->shared;
	AUTO_FREE char *text = xformat("%c%s", '0' + notice, base_path);
	uint64_t end = shared->end, run = shared->runs;
	size_t size = strlen(text) + 1;

	shared->counts[notice]++;
	if (notices->run != run)
		pathmap_clear(&notices->written);
	notices->run = run;

	if (end + size - shared->latest_start > notices->capacity) {
		shared->dropped++;
	} else if (pathmap_add(&notices->written, text)) {
		for (size_t i = 0; i < size; i++)
			shared->ring[(end + i) % notices->capacity] = text[i];
		shared->end = end + size;
	}
}

void notices_begin(struct notices *notices)
{
	struct shared *shared = notices->shared;

	shared->latest_start = notices->start = shared->end;
	notices->dropped = shared->dropped;
	for (size_t i = 0; i < KINDS; i++)
		notices->counts[i] = shared->counts[i];
	shared->runs++;
}

bool notices_seen(const struct notices *notices, enum union_notice notice)
{
	return notices->shared->counts[notice] != notices->counts[notice];
}

bool notices_each(const struct notices *notices, enum union_notice notice, notice_visitor *visit,
		  void *context)
{
	const struct shared *shared = notices->shared;
	size_t length = MIN(shared->end - notices->start, notices->capacity);
	AUTO_FREE char *copy = xalloc(length + 1);
	AUTO(pathmap_clear) struct pathmap visited = { 0 };

	for (size_t i = 0; i < length; i++)
		copy[i] = shared->ring[(notices->start + i) % notices->capacity];
	/* Runs that overlap this one can go round the ring and write over its records. */
	if (shared->end - notices->start > notices->capacity)
		return false;
	for (const char *text = copy; text < copy + length; text += strlen(text) + 1)
		if (text[0] == (char)('0' + notice) && pathmap_add(&visited, text))
			visit(context, text + 1);
	return shared->dropped == notices->dropped;
}
