#include "launcher/jail/grafts.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/mounts.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/jail/adoption.h"
#include "launcher/jail/exposure.h"
#include "launcher/jail/mounting.h"
#include "launcher/jail/system_dirs.h"

static void add(struct grafts *grafts, enum graft_kind kind, const char *path)
{
	APPEND(grafts->items, grafts->count, (struct graft){ kind, xstrdup(path), -1 });
}

static int add_chosen(struct grafts *grafts, enum graft_kind kind, const char *option,
		      const struct strings *paths)
{
	for (size_t i = 0; i < paths->count; i++) {
		const char *path = paths->items[i];

		if (path_within("/dev", path) || path_within(path, "/dev/pts") ||
		    path_within(path, "/proc") || path_within(path, "/sys"))
			return refuse(-EINVAL, "%s %s would replace a mount that confines the jail",
				      option, path);
		add(grafts, kind, path);
	}
	return 0;
}

struct guarding {
	struct grafts *grafts;
	const char *bind;
};

/* Renaming a directory above a cover would carry the file out of its rule for the next run. */
static void add_guard(void *context, const char *path, bool hidden)
{
	const struct guarding *guarding = context;

	add(guarding->grafts, hidden ? GRAFT_MASK : GRAFT_READ_ONLY, path);
	for (size_t end = strlen(guarding->bind) + 1; end < strlen(path); end++) {
		if (path[end] == '/') {
			AUTO_FREE char *above = xstrndup(path, end);

			add(guarding->grafts, GRAFT_PIN, above);
		}
	}
}

static int compare_grafts(const void *left, const void *right)
{
	const struct graft *a = left, *b = right;
	int order = strcmp(a->path, b->path);

	return order ? order : (int)a->kind - (int)b->kind;
}

static void sort_and_merge(struct grafts *grafts)
{
	size_t kept = 0;

	if (grafts->count > 0)
		qsort(grafts->items, grafts->count, sizeof(*grafts->items), compare_grafts);
	for (size_t i = 0; i < grafts->count; i++) {
		if (kept > 0 && compare_grafts(&grafts->items[kept - 1], &grafts->items[i]) == 0)
			free(grafts->items[i].path);
		else
			grafts->items[kept++] = grafts->items[i];
	}
	grafts->count = kept;
}

static int clone_host_path(const struct graft *graft)
{
	uint64_t attributes = MOUNT_ATTR_NOSUID;

	if (!path_within(graft->path, "/dev"))
		attributes |= MOUNT_ATTR_NODEV;
	if (graft->kind == GRAFT_RESOLVER)
		attributes |= MOUNT_ATTR_RDONLY;
	return detached_clone(AT_FDCWD, graft->path, attributes);
}

/* Under shifted ids init could not reach the host's path, nor the program write there. */
static int prepare_shifted_bind(const struct identity *identity, struct graft *graft)
{
	struct stat top;

	graft->tree = clone_host_path(graft);
	if (graft->tree < 0)
		return fail(graft->tree, "cannot bind %s", graft->path);

	int rc = adopt_mount(identity, graft->tree);
	if (rc == 0 || (fstat(graft->tree, &top) == 0 && (top.st_mode & S_IWOTH)))
		return 0;
	rc = fail(rc, "cannot bind %s for root, whose ids are shifted in the jail", graft->path);
	error_hint("Its filesystem must support id-mapped mounts, as ext4, XFS and Btrfs do.");
	error_hint("Or run unionjail as an ordinary user.");
	return rc;
}

int grafts_prepare(const struct jail_plan *plan, struct grafts *grafts)
{
	const struct options *options = &plan->options;

	*grafts = (struct grafts){ 0 };

	int rc = add_chosen(grafts, GRAFT_TMPFS, "--tmpfs", &options->tmpfs);
	if (rc == 0)
		rc = add_chosen(grafts, GRAFT_BIND, "--bind", &options->binds);
	for (size_t i = 0; rc == 0 && i < options->binds.count; i++) {
		struct guarding guarding = { grafts, options->binds.items[i] };

		rc = exposure_each(plan, guarding.bind, add_guard, &guarding);
	}
	for (size_t i = 0; i < options->read_only.count; i++)
		add(grafts, GRAFT_READ_ONLY, options->read_only.items[i]);
	if (jail_plan_borrows_resolver(plan))
		add(grafts, GRAFT_RESOLVER, RESOLVER_FILE);
	sort_and_merge(grafts);

	for (size_t i = 0; rc == 0 && plan->identity.shifted && i < grafts->count; i++)
		if (grafts->items[i].kind == GRAFT_BIND)
			rc = prepare_shifted_bind(&plan->identity, &grafts->items[i]);
	return rc;
}

void grafts_release(struct grafts *grafts)
{
	for (size_t i = 0; i < grafts->count; i++) {
		free(grafts->items[i].path);
		close_fd(&grafts->items[i].tree);
	}
	free(grafts->items);
	*grafts = (struct grafts){ 0 };
}

/* The deepest of the first `count` grafts that puts another filesystem at or above `path`. */
static const struct graft *graft_above(const struct grafts *grafts, size_t count, const char *path)
{
	while (count-- > 0)
		if (grafts->items[count].kind <= GRAFT_BIND &&
		    path_within(path, grafts->items[count].path))
			return &grafts->items[count];
	return NULL;
}

/* In a tmpfs of ours a missing path is ours to make. In the union it would be a change. */
static int make_way(const struct grafts *grafts, size_t count, int root, const char *path,
		    bool directory)
{
	const struct graft *above = graft_above(grafts, count, path);

	if (above ? above->kind != GRAFT_TMPFS : !path_within(path, "/dev"))
		return 0;
	return mounting_make_point(root, path, directory);
}

static int mount_tmpfs(const struct jail_plan *plan, const struct grafts *grafts, size_t index,
		       int root)
{
	const char *path = grafts->items[index].path;
	struct tmpfs_caps caps = caps_for_scratch(&plan->options.limits);
	int rc = make_way(grafts, index, root, path, true);
	AUTO_CLOSE int point = rc < 0 ? rc : open_beneath(root, path, O_PATH | O_DIRECTORY);
	struct stat covered;

	if (point < 0)
		return point;
	if (fstat(point, &covered) < 0)
		return negative_errno();

	AUTO_CLOSE int tree = mounting_tmpfs(root, path, (covered.st_mode & 01777) | S_IRWXU, caps);
	return tree < 0 ? tree : 0;
}

static int mount_host_path(const struct grafts *grafts, size_t index, int root)
{
	const struct graft *graft = &grafts->items[index];
	AUTO_CLOSE int own = graft->tree < 0 ? clone_host_path(graft) : -1;
	int tree = graft->tree < 0 ? own : graft->tree;
	struct stat source;

	if (tree < 0)
		return tree;
	if (fstat(tree, &source) < 0)
		return negative_errno();

	int rc = make_way(grafts, index, root, graft->path, S_ISDIR(source.st_mode));
	return rc < 0 ? rc : mounting_attach(tree, root, graft->path);
}

static int mount_on_itself(int root, const char *path, uint64_t attributes)
{
	AUTO_CLOSE int point = open_beneath(root, path, O_PATH);

	return point < 0 ? point : mounting_bind(point, "", root, path, attributes);
}

/*
 * The union refuses changes by itself, but hears of a write only after open(2) has succeeded. So
 * there the mount is an extra, and is left out where the jail no longer has such a path.
 */
static int mount_read_only(const struct grafts *grafts, size_t index, int root)
{
	const char *path = grafts->items[index].path;

	if (strcmp(path, "/") == 0)
		return mounting_make_read_only(root, "");

	const struct graft *above = graft_above(grafts, index, path);
	int rc = mount_on_itself(root, path, MOUNT_ATTR_RDONLY);
	if (above && above->kind == GRAFT_BIND)
		return rc;
	return rc == -ENOENT || rc == -ENOTDIR || rc == -ELOOP || rc == -EACCES ? 0 : rc;
}

static int mount_graft(const struct jail_plan *plan, const struct grafts *grafts, size_t index,
		       int root)
{
	const char *path = grafts->items[index].path;
	int rc;

	switch (grafts->items[index].kind) {
	case GRAFT_TMPFS:
		rc = mount_tmpfs(plan, grafts, index, root);
		return rc < 0 ? fail(rc, "cannot mount a tmpfs at %s", path) : 0;
	case GRAFT_BIND:
		rc = mount_host_path(grafts, index, root);
		return rc < 0 ? fail(rc, "cannot bind %s", path) : 0;
	case GRAFT_RESOLVER:
		/* The host has none, or a rule hides it. */
		rc = mount_host_path(grafts, index, root);
		return rc < 0 && rc != -ENOENT ? fail(rc, "cannot share the host's %s", path) : 0;
	case GRAFT_READ_ONLY:
		rc = mount_read_only(grafts, index, root);
		return rc < 0 ? fail(rc, "cannot make %s read-only", path) : 0;
	case GRAFT_PIN:
		rc = mount_on_itself(root, path, 0);
		break;
	default:
		rc = system_mask(root, path);
	}
	/* A path that is absent here lies under a tmpfs or another mask. */
	return rc < 0 && rc != -ENOENT ? fail(rc, "cannot guard %s in a bound directory", path) : 0;
}

int grafts_mount(const struct jail_plan *plan, const struct grafts *grafts, int root)
{
	const char *start = plan->options.chdir;

	for (size_t i = 0; i < grafts->count; i++) {
		int rc = mount_graft(plan, grafts, i, root);

		if (rc < 0)
			return rc;
	}

	int rc = make_way(grafts, grafts->count, root, start, true);
	return rc < 0 ? fail(rc, "cannot make the working directory %s", start) : 0;
}
