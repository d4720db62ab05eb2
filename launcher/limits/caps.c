#include "launcher/limits/caps.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/statvfs.h>

#include "common/error.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/limits/figures.h"

/* An inode costs the kernel about 1 KiB that the size of a tmpfs does not count. */
#define BYTES_PER_INODE (4 * KIB)
#define FEWEST_INODES 65536

/* The host's memory, or the container's share of it. */
static uint64_t host_memory(void)
{
	static const char *const shares[] = {
		"/sys/fs/cgroup/memory.max",
		"/sys/fs/cgroup/memory/memory.limit_in_bytes",
	};
	uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);

	for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
		uint64_t share;

		if (read_figure(AT_FDCWD, shares[i], "", &share) == 0 && share)
			bytes = MIN(bytes, share);
	}
	return bytes;
}

static struct tmpfs_caps caps_of(uint64_t bytes)
{
	return (struct tmpfs_caps){ bytes, MAX(bytes / BYTES_PER_INODE, FEWEST_INODES) };
}

/* Files in memory are no way around --memory. */
static struct tmpfs_caps default_caps(const struct limits *limits, unsigned host_fraction)
{
	uint64_t bytes = host_memory() / host_fraction;

	return caps_of(limits->memory_bytes ? MIN(bytes, limits->memory_bytes) : bytes);
}

struct tmpfs_caps caps_for_upper(const struct limits *limits)
{
	return limits->upper_bytes ? caps_of(limits->upper_bytes) : default_caps(limits, 4);
}

struct tmpfs_caps caps_for_scratch(const struct limits *limits)
{
	return default_caps(limits, 8);
}

int caps_for_stored_upper(const struct limits *limits, int upper_fd, uint64_t *bytes)
{
	struct statvfs disk;

	*bytes = limits->upper_bytes;
	if (*bytes)
		return 0;
	if (fstatvfs(upper_fd, &disk) < 0)
		return fail(negative_errno(), "cannot measure the disk that holds the jail");
	/* One that has no size, such as ramfs, is memory. 0 would lift the cap on a full disk. */
	*bytes = disk.f_blocks == 0 ? caps_for_upper(limits).bytes
				    : MAX(disk.f_bavail * disk.f_frsize / 2, 1);
	return 0;
}
