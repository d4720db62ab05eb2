#include "launcher/limits/footprint.h"

#include <fcntl.h>
#include <linux/kcmp.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/alloc.h"
#include "common/pathmap.h"
#include "common/scope.h"
#include "common/tree.h"
#include "common/units.h"
#include "launcher/limits/figures.h"

struct footprint {
	uint64_t resident, private, shared, cached, largest_ever;
};

/*
 * `status` is cheap, but counts a page once for each process that maps it. `smaps_rollup` divides
 * it among them, but walks the page tables. So the first decides whether to read the second.
 */
static const struct source {
	const char *file, *resident, *anonymous, *swapped, *shared;
} rough = { "status", "VmRSS:", "RssAnon:", "VmSwap:", "RssShmem:" },
  exact = { "smaps_rollup", "Pss:", "Pss_Anon:", "SwapPss:", "Pss_Shmem:" };

static bool add_process(const struct census *census, pid_t thread, const struct source *source,
			struct footprint *sum)
{
	AUTO_FREE char *text = census_read(census, thread, source->file);

	if (!text)
		return false;
	sum->resident += KIB * figure_in(text, source->resident);
	sum->private +=
		KIB * (figure_in(text, source->anonymous) + figure_in(text, source->swapped));
	sum->shared += KIB * figure_in(text, source->shared);
	/* Only `status` has these two. */
	sum->cached += KIB * figure_in(text, "RssFile:");
	sum->largest_ever = MAX(sum->largest_ever, KIB * figure_in(text, "VmHWM:"));
	return true;
}

/* As between vfork and exec. */
static bool borrows_memory(const struct resident *resident)
{
	return syscall(SYS_kcmp, resident->thread, resident->parent_thread, KCMP_VM, 0, 0) == 0;
}

static struct footprint add_up(const struct census *census, const struct source *source)
{
	struct footprint sum = { 0 };

	for (size_t i = 1; i < census->count; i++) {
		const struct resident *resident = &census->residents[i];

		if (source == &exact && borrows_memory(resident))
			continue;
		if (!add_process(census, resident->thread, source, &sum) && source == &exact)
			add_process(census, resident->thread, &rough, &sum);
	}
	return sum;
}

void footprint_update_peak(const struct census *census, uint64_t *peak)
{
	struct footprint sum = add_up(census, &rough);

	*peak = MAX(*peak, sum.largest_ever);
	if (sum.resident > *peak) {
		sum = add_up(census, &exact);
		*peak = MAX(*peak, sum.resident);
	}
}

/* A memfd holds memory that no process needs to map. */
struct memfd_tally {
	int descriptors_fd;
	struct pathmap inodes;
	uint64_t bytes;
};

static int tally_descriptor(void *context, const struct dirent64 *entry)
{
	static const char prefix[] = "/memfd:";
	struct memfd_tally *tally = context;
	char target[sizeof(prefix)] = "";
	struct statx file;

	/* Look at the name first: to stat a file in the union would be a request to the server. */
	if (readlinkat(tally->descriptors_fd, entry->d_name, target, strlen(prefix)) < 0 ||
	    strcmp(target, prefix) != 0 ||
	    statx(tally->descriptors_fd, entry->d_name, AT_STATX_DONT_SYNC,
		  STATX_INO | STATX_BLOCKS, &file) < 0)
		return 0;

	if (pathmap_add(&tally->inodes, inode_key(0, file.stx_ino).text))
		tally->bytes += file.stx_blocks * S_BLKSIZE;
	return 0;
}

static uint64_t memfd_bytes(const struct census *census)
{
	struct memfd_tally tally = { 0 };

	for (size_t i = 1; i < census->count; i++) {
		AUTO_FREE char *path = xformat("%d/fd", census->residents[i].thread);
		AUTO_CLOSE int fd = openat(census->proc_fd, path, O_PATH | O_CLOEXEC);

		tally.descriptors_fd = fd;
		(void)scan_directory(fd, tally_descriptor, &tally);
	}
	pathmap_clear(&tally.inodes);
	return tally.bytes;
}

bool footprint_exceeds(const struct census *census, uint64_t limit, uint64_t *most_cached)
{
	/* Twice, since a page's share grows when another process that maps it exits meanwhile. */
	static const struct source *const readings[] = { &rough, &exact, &exact };
	uint64_t in_memfds = memfd_bytes(census);

	for (size_t i = 0; i < ARRAY_SIZE(readings); i++) {
		struct footprint sum = add_up(census, readings[i]);

		*most_cached = MAX(*most_cached, sum.cached);
		/* The pages of a memfd that are mapped show in both. */
		if (sum.private + MAX(sum.shared, in_memfds) <= limit)
			return false;
	}
	return true;
}
