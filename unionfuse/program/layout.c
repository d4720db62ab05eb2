#include "unionfuse/program/layout.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/mounts.h"
#include "common/scope.h"
#include "common/tree.h"

static int real_directory(const char *path, const char *role, char **real)
{
	struct stat st;

	*real = realpath(path, NULL);
	if (!*real || stat(*real, &st) < 0)
		return fail(negative_errno(), "cannot use %s as %s", path, role);
	return S_ISDIR(st.st_mode) ? 0 : fail(-ENOTDIR, "cannot use %s as %s", path, role);
}

/*
 * Through a private copy of its mounts, if we may make one: that never shows our own mount, and
 * does not keep the user's from being unmounted. `*cloned` says whether.
 */
static int open_layer(const char *path, uint64_t attributes, bool *cloned)
{
	int fd = detached_clone(AT_FDCWD, path, attributes);

	*cloned = fd >= 0;
	if (fd == -EPERM)
		fd = SYS(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
	return fd < 0 ? fail(fd, "cannot open %s", path) : fd;
}

/* Leave `path` out of the union, if the layer at `lower` holds it. */
static void seal(struct layout *layout, const char *lower, const char *path)
{
	if (!path || !path_within(path, lower) || strcmp(path, lower) == 0)
		return;

	char *pattern = rule_pattern_for(path + (lower[1] ? strlen(lower) : 0));
	APPEND(layout->patterns, layout->pattern_count, pattern);
	APPEND(layout->rules, layout->rule_count, (struct path_rule){ PATH_SEAL, pattern });
}

static int add_lower(struct layout *layout, const char *given, const char *upper)
{
	AUTO_FREE char *lower = NULL;
	bool cloned;
	int rc = real_directory(given, "a lower layer", &lower);

	if (rc < 0)
		return rc;
	if (upper && path_within(lower, upper))
		return refuse(
			-EINVAL, "the lower layer %s %s the upper layer, so changes would alter it",
			given, strcmp(lower, upper) == 0 ? "is also" : "overlaps: it lies inside");

	int fd = open_layer(lower, MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV, &cloned);
	if (fd < 0)
		return fd;
	APPEND(layout->lower_fds, layout->lower_count, fd);
	seal(layout, lower, upper);
	if (!cloned)
		seal(layout, lower, layout->mountpoint);
	return 0;
}

static int open_upper(const struct arguments *arguments, struct layout *layout, char **upper)
{
	AUTO_FREE char *work = NULL;
	int rc = 0;

	if (arguments->tmpfs_bytes) {
		layout->upper_fd = detached_tmpfs(arguments->tmpfs_bytes, 0);
		if (layout->upper_fd >= 0)
			return 0;
		rc = fail(layout->upper_fd, "cannot make a tmpfs for the upper layer");
		error_hint("That takes root or a user namespace (unshare -Urm). Otherwise give an "
			   "upperdir= in /dev/shm.");
		return rc;
	}
	if (arguments->work)
		rc = real_directory(arguments->work, "the work directory", &work);
	if (rc == 0 && arguments->upper)
		rc = real_directory(arguments->upper, "the upper layer", upper);
	if (rc < 0 || !*upper)
		return rc;
	if (path_within(layout->mountpoint, *upper) && strcmp(layout->mountpoint, *upper) != 0)
		return refuse(-EINVAL, "the mount point lies inside the upper layer %s",
			      arguments->upper);
	layout->upper_fd = open_layer(*upper, 0, &(bool){ false });
	return layout->upper_fd < 0 ? layout->upper_fd : 0;
}

/* The kernel refuses to change a file whose owner is not mapped, before we hear of it. */
static bool one_id_is_mapped(void)
{
	AUTO_FREE char *map = NULL;
	unsigned long count = 0;

	if (read_file_at(AT_FDCWD, "/proc/self/uid_map", 65536, &map) < 0)
		return false;

	char *at = map;
	for (int field = 0; field < 3; field++)
		count = strtoul(at, &at, 10);
	return count == 1 && strcmp(at, "\n") == 0;
}

int layout_open(const struct arguments *arguments, struct layout *layout)
{
	AUTO_FREE char *upper = NULL;
	int rc;

	*layout = (struct layout){ .upper_fd = -1 };
	/* A mount helper that has mounted for us names its descriptor instead. */
	if (strncmp(arguments->mountpoint, "/dev/fd/", strlen("/dev/fd/")) == 0) {
		layout->mountpoint = xstrdup(arguments->mountpoint);
		rc = 0;
	} else {
		rc = real_directory(arguments->mountpoint, "the mount point", &layout->mountpoint);
	}
	if (rc == 0)
		rc = open_upper(arguments, layout, &upper);
	for (size_t i = 0; rc == 0 && i < arguments->lower_count; i++)
		rc = add_lower(layout, arguments->lowers[i], upper);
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
	if (rc < 0 && upper)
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
	free(layout->mountpoint);
}
