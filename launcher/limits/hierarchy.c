#include "launcher/limits/hierarchy.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/vfs.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/mount_table.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/units.h"

/* Version 2 accounts for CPU time in every cgroup, with no controller. */
static const char *const controllers[RESOURCE_COUNT][CGROUP_VERSION_COUNT] = {
	[RESOURCE_CPU] = { "cpuacct", NULL },
	[RESOURCE_MEMORY] = { "memory", "memory" },
	[RESOURCE_PIDS] = { "pids", "pids" },
};

static bool lists(const char *list, const char *word)
{
	while (*list) {
		size_t length = strcspn(list, ", \n");

		if (length == strlen(word) && strncmp(list, word, length) == 0)
			return true;
		list += length + (list[length] != '\0');
	}
	return false;
}

/* Here and below, `controller` names a version 1 hierarchy, and NULL the one of version 2. */
static char *own_cgroup(const char *controller)
{
	AUTO_FREE char *text = NULL;

	if (read_file_at(AT_FDCWD, "/proc/self/cgroup", MIB, &text) < 0)
		return NULL;
	/* ID:CONTROLLERS:PATH */
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");

		const char *bound = strsep(&line, ":");
		if (line && (controller ? lists(bound, controller) : !*bound))
			return xstrdup(line);
	}
	return NULL;
}

static bool may_make_cgroups_in(const char *directory, enum cgroup_version version)
{
	struct statfs filesystem;

	return statfs(directory, &filesystem) == 0 &&
	       filesystem.f_type ==
		       (version == CGROUP_V1 ? CGROUP_SUPER_MAGIC : CGROUP2_SUPER_MAGIC) &&
	       faccessat(AT_FDCWD, directory, W_OK | X_OK, AT_EACCESS) == 0;
}

struct search {
	const char *controller, *cgroup;
	char *directory;
};

static int try_mount(void *context, const struct mount_line *mount)
{
	struct search *search = context;
	const char *controller = search->controller;

	if (strcmp(mount->type, controller ? "cgroup" : "cgroup2") != 0 ||
	    (controller && !lists(mount->options, controller)) ||
	    !path_within(search->cgroup, mount->root))
		return 0;

	const char *below = search->cgroup + (mount->root[1] ? strlen(mount->root) : 0);
	AUTO_FREE char *directory = xformat("%s%s", mount->point, below);
	if (!may_make_cgroups_in(directory, controller ? CGROUP_V1 : CGROUP_V2))
		return 0;
	search->directory = take_pointer(&directory);
	return 1;
}

static char *own_directory(const char *controller)
{
	AUTO_FREE char *cgroup = own_cgroup(controller);
	struct search search = { controller, cgroup, NULL };

	/* A cgroup outside our cgroup namespace shows as "/../NAME". */
	if (!cgroup || strstr(cgroup, "/.."))
		return NULL;
	return mount_table_scan(try_mount, &search) > 0 ? search.directory : NULL;
}

/* We never switch a controller on: that is for the owner of the parent to decide. */
static bool hands_down(const char *parent, const char *controller)
{
	AUTO_FREE char *path = path_join(parent, "cgroup.subtree_control");
	AUTO_FREE char *enabled = NULL;

	return read_file_at(AT_FDCWD, path, 4 * KIB, &enabled) >= 0 && lists(enabled, controller);
}

char *hierarchy_parent(enum resource resource, enum cgroup_version *version)
{
	const char *const *names = controllers[resource];
	const char *delegated = getenv(CGROUP_VARIABLE);
	bool named = delegated && *delegated;
	AUTO_FREE char *parent = named ? realpath(delegated, NULL) : own_directory(NULL);

	*version = CGROUP_V2;
	if (parent && may_make_cgroups_in(parent, CGROUP_V2) &&
	    (!names[CGROUP_V2] || hands_down(parent, names[CGROUP_V2])))
		return take_pointer(&parent);
	*version = CGROUP_V1;
	return named ? NULL : own_directory(names[CGROUP_V1]);
}
