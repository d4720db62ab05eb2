#include "common/tree.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/scope.h"

enum {
	SCAN_BUFFER = 32768
};

static int open_component(int dir_fd, const char *name, size_t length, int flags)
{
	char component[NAME_MAX + 1] = ".";

	if (length > NAME_MAX)
		return -ENAMETOOLONG;
	if (length > 0) {
		memcpy(component, name, length);
		component[length] = '\0';
	}
	if (strcmp(component, "..") == 0)
		return -EXDEV;

	int fd = SYS(openat(dir_fd, component, flags | O_NOFOLLOW | O_CLOEXEC, 0600));
	/* With O_DIRECTORY the kernel calls a link "not a directory", which hides the cause. */
	if (fd == -ENOTDIR && readlinkat(dir_fd, component, &(char){ 0 }, 1) >= 0)
		return -ELOOP;
	return fd;
}

int open_beneath(int root_fd, const char *path, int flags)
{
	AUTO_CLOSE int dir = -1;

	for (path += strspn(path, "/");;) {
		size_t length = strcspn(path, "/");
		const char *rest = path + length + strspn(path + length, "/");
		int next = open_component(dir < 0 ? root_fd : dir, path, length,
					  *rest ? O_PATH | O_DIRECTORY : flags);

		if (next < 0 || !*rest)
			return next;
		close_fd(&dir);
		dir = next;
		path = rest;
	}
}

int scan_directory(int dir_fd, scan_visitor *visit, void *context)
{
	AUTO_CLOSE int fd = SYS(openat(dir_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	if (fd < 0)
		return fd;

	AUTO_FREE void *buffer = xrealloc(NULL, SCAN_BUFFER, 1);
	for (;;) {
		ssize_t filled = SYS(getdents64(fd, buffer, SCAN_BUFFER));
		const struct dirent64 *entry;

		if (filled <= 0)
			return (int)filled;
		for (ssize_t at = 0; at < filled; at += entry->d_reclen) {
			entry = (const void *)((char *)buffer + at);
			if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
				continue;

			int rc = visit(context, entry);
			if (rc != 0)
				return rc;
		}
	}
}

static int stop_at_first(void *except, const struct dirent64 *entry)
{
	const char *name = *(const char **)except;

	return !name || strcmp(entry->d_name, name) != 0;
}

int directory_has_entries(int dir_fd, const char *except)
{
	return scan_directory(dir_fd, stop_at_first, (void *)&except);
}

struct walk {
	walk_visitor *visit;
	void *context;
	/* Where the walk stands, and the directories that it has yet to enter or to leave. */
	int fd;
	struct pending {
		char *name;
		bool entered;
	} * stack;
	size_t count;
};

static int visit_or_defer(struct walk *walk, const char *name, unsigned char type)
{
	struct stat st;

	if (type == DT_UNKNOWN) {
		if (fstatat(walk->fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
			return errno == ENOENT ? 0 : negative_errno();
		type = (unsigned char)IFTODT(st.st_mode);
	}
	if (type != DT_DIR)
		return walk->visit(walk->context, walk->fd, name, false);
	APPEND(walk->stack, walk->count, (struct pending){ xstrdup(name), false });
	return 0;
}

static int walk_entry(void *walk, const struct dirent64 *entry)
{
	return visit_or_defer(walk, entry->d_name, entry->d_type);
}

static int move_to(struct walk *walk, const char *name)
{
	int next = SYS(openat(walk->fd, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));

	close_fd(&walk->fd);
	walk->fd = next;
	return next < 0 ? next : 0;
}

static int walk_step(struct walk *walk)
{
	struct pending *top = &walk->stack[walk->count - 1];

	if (!top->entered) {
		top->entered = true;

		int rc = move_to(walk, top->name);
		return rc < 0 ? rc : scan_directory(walk->fd, walk_entry, walk);
	}

	AUTO_FREE char *name = top->name;
	walk->count--;

	int rc = move_to(walk, "..");
	return rc < 0 ? rc : walk->visit(walk->context, walk->fd, name, true);
}

/* With no `name`, all that the directory holds. */
static int walk_from(int dir_fd, const char *name, walk_visitor *visit, void *context)
{
	struct walk walk = { visit, context, .fd = open_beneath(dir_fd, "", O_PATH | O_DIRECTORY) };
	int rc = walk.fd < 0 ? walk.fd
		 : name	     ? visit_or_defer(&walk, name, DT_UNKNOWN)
			     : scan_directory(walk.fd, walk_entry, &walk);

	while (rc == 0 && walk.count > 0)
		rc = walk_step(&walk);
	while (walk.count > 0)
		free(walk.stack[--walk.count].name);
	free(walk.stack);
	close_fd(&walk.fd);
	return rc;
}

int walk_tree(int dir_fd, const char *name, walk_visitor *visit, void *context)
{
	return walk_from(dir_fd, name, visit, context);
}

int walk_contents(int dir_fd, walk_visitor *visit, void *context)
{
	return walk_from(dir_fd, NULL, visit, context);
}

static int remove_entry(void *context, int dir_fd, const char *name, bool is_directory)
{
	(void)context;
	int rc = SYS(unlinkat(dir_fd, name, is_directory ? AT_REMOVEDIR : 0));

	return rc == -ENOENT ? 0 : rc;
}

int remove_tree(int dir_fd, const char *name)
{
	/* Most are single files, which take one call this way. */
	int rc = remove_entry(NULL, dir_fd, name, false);

	return rc == 0 ? 0 : walk_tree(dir_fd, name, remove_entry, NULL);
}
