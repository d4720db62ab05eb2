#include "tests/twin/base.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "tests/twin/twin.h"

enum {
	GROWING_STEPS = 250,
	SUNK_ENTRIES = 12,
	OPEN_DIRECTORIES = 16,
};

static void make_directory(const char *path)
{
	if (mkdir(path, 0755) < 0)
		err(EXIT_FAILURE, "cannot make %s", path);
}

/* Steps close directories to their owner, who then could not empty them. */
static int open_up(void *context, const struct dirent64 *entry)
{
	int parent = *(int *)context;
	AUTO_CLOSE int fd = openat(parent, entry->d_name, O_PATH | O_DIRECTORY | O_NOFOLLOW);

	if (fd < 0)
		return 0;

	int rc = SYS(fchmodat(parent, entry->d_name, S_IRWXU, 0));
	return rc < 0 ? rc : scan_directory(fd, open_up, &fd);
}

static int remove_closed_tree(const char *name)
{
	AUTO_CLOSE int fd = open(name, O_PATH | O_DIRECTORY | O_NOFOLLOW);
	int rc = fd < 0 ? 0 : scan_directory(fd, open_up, &fd);

	return rc < 0 ? rc : remove_tree(AT_FDCWD, name);
}

void base_clear(void)
{
	static const char *const names[] = { "plain", "top", "bottom", "upper", "work", "mnt" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int rc = remove_closed_tree(names[i]);

		if (rc < 0)
			errx(EXIT_FAILURE, "cannot remove %s: %s", names[i], strerror(-rc));
		make_directory(names[i]);
	}
}

/*
 * Move an entry to the same path in the bottom layer, which leaves the union as it was. An entry
 * for which that cannot be done stays where it is.
 */
static void sink(int top, int bottom, char *path)
{
	AUTO_CLOSE int entry = open_beneath(top, path, O_PATH | O_NOFOLLOW);

	if (entry < 0)
		return;
	for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdirat(bottom, path, 0700) < 0 && errno != EEXIST)
			err(EXIT_FAILURE, "cannot make a directory in the bottom layer");
		*slash = '/';
	}
	if (renameat2(top, path, bottom, path, RENAME_NOREPLACE) < 0 && errno != EEXIST)
		err(EXIT_FAILURE, "cannot move an entry to the bottom layer");
}

static int backdate(const char *path, const struct stat *attributes, int type, struct FTW *position)
{
	const struct timespec past = { 1000000000, 123456789 }, times[] = { past, past };

	(void)attributes;
	(void)type;
	(void)position;
	return utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
}

void base_grow(const char *name, uint64_t seed)
{
	char *paths[] = { path_join("plain", name), path_join("top", name),
			  path_join("bottom", name) };
	struct twin *twin = twin_new(paths[0], paths[1], ~seed);
	struct side bottom;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		make_directory(paths[i]);
	twin_open(twin);
	side_open(&bottom, paths[2]);
	for (int i = 0; i < GROWING_STEPS; i++)
		twin_step(twin, BUILDS);
	for (int i = 0; i < SUNK_ENTRIES; i++) {
		char path[PATH_SIZE];

		roll_path(&twin->dice, twin->tested.root, TAKEN_NAME, path);
		sink(twin->tested.root, bottom.root, path);
	}
	side_close(&bottom);
	twin_close(twin);
	twin_free(twin);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (nftw(paths[i], backdate, OPEN_DIRECTORIES, FTW_PHYS) != 0)
			err(EXIT_FAILURE, "cannot set the times in %s", paths[i]);
		free(paths[i]);
	}
}

char *base_describe(void)
{
	AUTO(description_release) struct description top = describe_tree("top", WITH_EXACT_TIMES);
	AUTO(description_release)
	struct description bottom = describe_tree("bottom", WITH_EXACT_TIMES);

	return xformat("%s%s", top.text, bottom.text);
}
