#include "common/tree.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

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

/* The directories still to remove. A depth-first walk needs one descriptor, however deep. */
struct removal {
	int fd;
	struct doomed {
		char *name;
		bool entered;
	} * stack;
	size_t count;
};

static int remove_or_defer(struct removal *removal, const char *name)
{
	int rc = SYS(unlinkat(removal->fd, name, 0));

	if (rc == -EISDIR)
		APPEND(removal->stack, removal->count, (struct doomed){ xstrdup(name), false });
	return rc == -EISDIR || rc == -ENOENT ? 0 : rc;
}

static int remove_entry(void *removal, const struct dirent64 *entry)
{
	return remove_or_defer(removal, entry->d_name);
}

static int move_to(struct removal *removal, const char *name)
{
	int next = SYS(openat(removal->fd, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));

	close_fd(&removal->fd);
	removal->fd = next;
	return next < 0 ? next : 0;
}

static int remove_step(struct removal *removal)
{
	struct doomed *top = &removal->stack[removal->count - 1];

	if (!top->entered) {
		top->entered = true;

		int rc = move_to(removal, top->name);
		return rc < 0 ? rc : scan_directory(removal->fd, remove_entry, removal);
	}

	AUTO_FREE char *name = top->name;
	removal->count--;

	int rc = move_to(removal, "..");
	return rc < 0 ? rc : SYS(unlinkat(removal->fd, name, AT_REMOVEDIR));
}

int remove_tree(int dir_fd, const char *name)
{
	struct removal removal = { .fd = open_beneath(dir_fd, "", O_PATH | O_DIRECTORY) };
	int rc = removal.fd < 0 ? removal.fd : remove_or_defer(&removal, name);

	while (rc == 0 && removal.count > 0)
		rc = remove_step(&removal);
	while (removal.count > 0)
		free(removal.stack[--removal.count].name);
	free(removal.stack);
	close_fd(&removal.fd);
	return rc;
}

bool path_within(const char *path, const char *ancestor)
{
	size_t length = strcmp(ancestor, "/") == 0 ? 0 : strlen(ancestor);

	return strncmp(path, ancestor, length) == 0 && (!path[length] || path[length] == '/');
}

char *path_join(const char *dir, const char *name)
{
	size_t length = strlen(dir);

	return xformat("%s%s%s", dir, length && dir[length - 1] == '/' ? "" : "/", name);
}
