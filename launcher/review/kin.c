#include "launcher/review/kin.h"

#include <fcntl.h>
#include <string.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"

enum {
	MAX_ENTRIES = 250000
};

struct scan {
	struct kin_search *search;
	kin_visitor *visit;
	void *context;
	size_t entries;
	const char *dir;
	dev_t device;
};

/* Takes the path over. */
static void enqueue(struct kin_search *search, char *dir)
{
	if (pathmap_add(&search->visited, dir))
		APPEND(search->queue, search->count, dir);
	else
		free(dir);
}

void kin_seek(struct kin_search *search, const struct stat *file, const char *near, void *tag)
{
	pathmap_put(&search->sought, inode_key(file->st_dev, file->st_ino).text, tag);
	pathmap_add(&search->devices, inode_key(file->st_dev, 0).text);
	enqueue(search, path_parent(near));
}

static int examine(void *context, const struct dirent64 *entry)
{
	struct scan *scan = context;
	void *tag = pathmap_get(&scan->search->sought, inode_key(scan->device, entry->d_ino).text);

	if (tag) {
		AUTO_FREE char *path = path_join(scan->dir, entry->d_name);

		if (!scan->visit(scan->context, tag, path))
			return 1;
	} else if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
		   strncmp(entry->d_name, VAULT_PREFIX, strlen(VAULT_PREFIX)) != 0) {
		enqueue(scan->search, path_join(scan->dir, entry->d_name));
	}
	return ++scan->entries >= MAX_ENTRIES;
}

/* Returns whether to go on. What cannot be read holds no name that we could use. */
static bool search_directory(struct scan *scan, int root_fd)
{
	/* Without O_DIRECTORY, which would trigger an automount. */
	AUTO_CLOSE int fd = open_beneath(root_fd, scan->dir, O_PATH);
	struct stat found;

	if (fd < 0 || fstat(fd, &found) < 0 ||
	    !pathmap_get(&scan->search->devices, inode_key(found.st_dev, 0).text))
		return true;
	scan->device = found.st_dev;
	return scan_directory(fd, examine, scan) <= 0;
}

void kin_find(struct kin_search *search, const int *root_fds, size_t root_count, kin_visitor *visit,
	      void *context)
{
	struct scan scan = { .search = search, .visit = visit, .context = context };
	bool going = true;

	for (size_t i = 0; going && i < search->count; i++) {
		scan.dir = search->queue[i];
		for (size_t root = 0; going && root < root_count; root++)
			going = search_directory(&scan, root_fds[root]);
		enqueue(search, path_parent(scan.dir));
	}
	while (search->count > 0)
		free(search->queue[--search->count]);
	free(take_pointer(&search->queue));
	pathmap_clear(&search->sought);
	pathmap_clear(&search->devices);
	pathmap_clear(&search->visited);
}
