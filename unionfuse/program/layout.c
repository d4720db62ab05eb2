#include "unionfuse/program/layout.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/id_maps.h"
#include "common/paths.h"
#include "common/scope.h"
#include "unionfuse/program/private_mount.h"

/*
 * Through a private copy of its mounts, if we can make one: that never shows our own mount, and
 * does not keep the user's from being unmounted. `*cloned` says whether.
 */
static int open_layer(const char *path, uint64_t attributes, bool *cloned)
{
	int fd = private_clone(path, attributes);

	*cloned = fd >= 0;
	if (fd == -EPERM)
		fd = SYS(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
	return fd < 0 ? fail(fd, "cannot open %s", path) : fd;
}

/* Leave a directory out of the union, if this lower layer holds it. */
static void seal(struct layout *layout, const struct address *lower, const struct address *inner)
{
	const char *below = address_within(inner, lower);

	if (!below || !below[0])
		return;

	AUTO_FREE char *path = path_join("/", below);
	char *pattern = pattern_escape(path);
	APPEND(layout->patterns, layout->pattern_count, pattern);
	APPEND(layout->rules, layout->rule_count, (struct path_rule){ PATH_SEAL, pattern });
}

static int add_lower(struct layout *layout, const char *given)
{
	AUTO(address_release) struct address lower = { 0 };
	int rc = address_of(given, "a lower layer", &lower);
	const char *overlap = address_within(&lower, &layout->upper);
	bool cloned;

	if (rc < 0)
		return rc;
	if (overlap)
		return refuse(-EINVAL,
			      "the lower layer %s %s the upper layer, so changes would alter it",
			      given, overlap[0] ? "overlaps: it lies inside" : "is also");

	int fd = open_layer(lower.path, MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV, &cloned);
	if (fd < 0)
		return fd;
	APPEND(layout->lower_fds, layout->lower_count, fd);
	seal(layout, &lower, &layout->upper);
	if (!cloned)
		seal(layout, &lower, &layout->mountpoint);
	return 0;
}

static int open_tmpfs(const struct arguments *arguments, struct layout *layout)
{
	layout->upper_fd = private_tmpfs(arguments->tmpfs_bytes);
	if (layout->upper_fd >= 0)
		return 0;
	error_record(-layout->upper_fd, "cannot make a tmpfs for the upper layer");
	error_hint("That takes root or user namespaces. Otherwise give an upperdir= in /dev/shm.");
	return layout->upper_fd;
}

static int open_upper(const struct arguments *arguments, struct layout *layout)
{
	AUTO(address_release) struct address work = { 0 };
	int rc = address_of(arguments->upper, "the upper layer", &layout->upper);
	const char *overlap = address_within(&layout->mountpoint, &layout->upper);

	if (rc == 0 && arguments->work)
		rc = address_of(arguments->work, "the work directory", &work);
	if (rc < 0)
		return rc;
	if (overlap && overlap[0])
		return refuse(-EINVAL, "the mount point lies inside the upper layer %s",
			      arguments->upper);
	layout->upper_fd = open_layer(layout->upper.path, 0, &(bool){ false });
	return layout->upper_fd < 0 ? layout->upper_fd : 0;
}

/* The kernel refuses to change a file whose owner is not mapped, before we hear of it. */
static bool one_id_is_mapped(void)
{
	AUTO(id_ranges_release) struct id_ranges own = { 0 };

	return id_ranges_read("/proc/self/uid_map", &own) == 0 && own.count == 1 &&
	       own.items[0].count == 1;
}

int layout_open(const struct arguments *arguments, struct layout *layout)
{
	int rc = 0;

	*layout = (struct layout){ .upper_fd = -1 };
	/* A mount helper that has mounted for us names its descriptor instead. */
	if (path_within(arguments->mountpoint, "/dev/fd"))
		layout->mountpoint.path = xstrdup(arguments->mountpoint);
	else
		rc = address_of(arguments->mountpoint, "the mount point", &layout->mountpoint);
	if (rc == 0 && arguments->tmpfs_bytes)
		rc = open_tmpfs(arguments, layout);
	if (rc == 0 && arguments->upper)
		rc = open_upper(arguments, layout);
	for (size_t i = 0; rc == 0 && i < arguments->lower_count; i++)
		rc = add_lower(layout, arguments->lowers[i]);
	if (rc < 0)
		return rc;

	const struct union_config config = {
		.lower_fds = layout->lower_fds,
		.lower_count = layout->lower_count,
		.upper_fd = layout->upper_fd,
		.ledger_fd = -1,
		.image_layers = arguments->image_layers,
		/* A UnionFS branch is expected to hold files and whiteouts, and nothing else. */
		.leave_plain = arguments->branches,
		.one_owner = arguments->one_owner || one_id_is_mapped(),
		.uid = geteuid(),
		.gid = getegid(),
		.rules = layout->rules,
		.rule_count = layout->rule_count,
	};
	rc = union_open(&config, &layout->fs);
	if (rc < 0 && arguments->upper)
		error_prefix("%s", arguments->upper);
	return rc;
}

void layout_close(struct layout *layout)
{
	union_close(layout->fs);
	for (size_t i = 0; i < layout->lower_count; i++)
		close_fd(&layout->lower_fds[i]);
	for (size_t i = 0; i < layout->pattern_count; i++)
		free(layout->patterns[i]);
	close_fd(&layout->upper_fd);
	free(layout->lower_fds);
	free(layout->patterns);
	free(layout->rules);
	address_release(&layout->mountpoint);
	address_release(&layout->upper);
}
