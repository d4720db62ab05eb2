#include "launcher/review/copy.h"

#include <fcntl.h>

#include "common/alloc.h"
#include "common/pathmap.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/review/file.h"
#include "launcher/review/host.h"

struct copying {
	struct host from, to, links;
	/* Every path found so far. Those before the one in hand are done. */
	char **paths;
	size_t count;
	const char *dir;
	/* The first path of each file that has several, by inode. */
	struct pathmap first_names;
};

int copy_file(int from_dir, const char *from_name, int to_dir, const char *to_name)
{
	AUTO_FILE(file);
	int rc = file_from_host(&file, from_dir, from_name);

	if (rc == 0)
		rc = file_create(&file, to_dir, to_name);
	return rc < 0 ? rc : file_dress(&file, to_dir, to_name);
}

static int enqueue(void *context, const struct dirent64 *entry)
{
	struct copying *copying = context;

	APPEND(copying->paths, copying->count, path_join(copying->dir, entry->d_name));
	return 0;
}

static int enqueue_entries(struct copying *copying, const char *dir, int parent, const char *name)
{
	AUTO_CLOSE int fd = open_beneath(parent, name, O_PATH | O_DIRECTORY);

	copying->dir = dir;
	return fd < 0 ? fd : scan_directory(fd, enqueue, copying);
}

/* A directory gets its attributes later: its mode may forbid filling it. */
static int copy_entry(struct copying *copying, char *path)
{
	const char *name, *first_name;
	struct stat found;
	int rc = host_stat(&copying->from, path, &found);
	int from = rc < 0 ? rc : host_parent(&copying->from, path, &name);
	int to = from < 0 ? from : host_parent(&copying->to, path, &name);

	if (to < 0)
		return to;
	if (S_ISDIR(found.st_mode))
		return SYS(mkdirat(to, name, 0700)) ?: enqueue_entries(copying, path, from, name);

	struct inode_key key = inode_key(found.st_dev, found.st_ino);
	if (found.st_nlink == 1 || pathmap_put(&copying->first_names, key.text, path))
		return copy_file(from, name, to, name);

	const char *first = pathmap_get(&copying->first_names, key.text);
	int first_dir = host_parent(&copying->links, first, &first_name);
	rc = first_dir < 0 ? first_dir : SYS(linkat(first_dir, first_name, to, name, 0));
	/* Whiteouts are links to one empty file, and a tmpfs allows more of them than a disk. */
	return rc == -EMLINK && found.st_size == 0 ? copy_file(from, name, to, name) : rc;
}

static int dress_directory(struct copying *copying, const char *path)
{
	AUTO_FILE(dir);
	const char *name;
	int rc = host_stat(&copying->from, path, &dir.attributes);

	if (rc < 0 || !S_ISDIR(dir.attributes.st_mode))
		return rc;

	int from = host_parent(&copying->from, path, &name);
	int to = from < 0 ? from : host_parent(&copying->to, path, &name);
	rc = to < 0 ? to : file_from_host(&dir, from, name);
	return rc < 0 ? rc : file_dress(&dir, to, name);
}

int copy_tree(int from_fd, int to_fd)
{
	struct copying copying = { .from = host_at(from_fd),
				   .to = host_at(to_fd),
				   .links = host_at(to_fd) };
	int rc = enqueue_entries(&copying, "/", from_fd, "");

	for (size_t i = 0; rc == 0 && i < copying.count; i++)
		rc = copy_entry(&copying, copying.paths[i]);
	while (copying.count > 0) {
		AUTO_FREE char *path = copying.paths[--copying.count];

		if (rc == 0)
			rc = dress_directory(&copying, path);
	}
	if (rc == 0)
		rc = dress_directory(&copying, "/");
	free(copying.paths);
	pathmap_clear(&copying.first_names);
	host_release(&copying.from);
	host_release(&copying.to);
	host_release(&copying.links);
	return rc;
}
