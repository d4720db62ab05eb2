#include "launcher/paths/locate.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/tree.h"

enum {
	/* As in the kernel. */
	MOST_LINKS = 40,
	AS_ENTRY = O_PATH | O_NOFOLLOW | O_CLOEXEC,
};

/* The entry itself, from the topmost layer that has it. The way there is free of links. */
static int open_entry(const struct strings *bases, const char *path)
{
	if (bases->count == 0)
		return SYS(open(path, AS_ENTRY));
	for (size_t i = bases->count; i-- > 0;) {
		AUTO_CLOSE int root = SYS(open(bases->items[i], AS_ENTRY));
		int fd = root < 0 ? root : open_beneath(root, path, AS_ENTRY);

		if (fd >= 0)
			return fd;
	}
	return -ENOENT;
}

/* NULL for anything but a link. */
static char *link_target(const struct strings *bases, const char *path)
{
	char target[PATH_MAX];
	AUTO_CLOSE int fd = bases->count ? open_entry(bases, path) : AT_FDCWD;
	ssize_t length = readlinkat(fd, bases->count ? "" : path, target, sizeof(target));

	return length > 0 ? xstrndup(target, (size_t)length) : NULL;
}

static void replace(char **text, char *with)
{
	free(*text);
	*text = with;
}

char *locate_real(const struct strings *bases, const char *path)
{
	/* `done` is empty at the root. */
	AUTO_FREE char *done = xstrdup(""), *pending = xstrdup(path);
	const char *rest = pending;
	int links = 0;

	while (*(rest += strspn(rest, "/"))) {
		AUTO_FREE char *name = xstrndup(rest, strcspn(rest, "/"));

		rest += strlen(name);
		if (strcmp(name, "..") == 0 && done[0])
			*strrchr(done, '/') = '\0';
		if (strcmp(name, "..") == 0 || strcmp(name, ".") == 0)
			continue;

		AUTO_FREE char *next = xformat("%s/%s", done, name);
		AUTO_FREE char *target = links < MOST_LINKS ? link_target(bases, next) : NULL;
		if (!target) {
			replace(&done, take_pointer(&next));
			continue;
		}
		links++;
		if (target[0] == '/')
			done[0] = '\0';
		replace(&pending, xformat("%s/%s", target, rest));
		rest = pending;
	}
	return xstrdup(done[0] ? done : "/");
}

static bool is_layer(const struct strings *bases, const char *host_path)
{
	AUTO_FREE char *real = realpath(host_path, NULL);

	for (size_t i = 0; real && i < bases->count; i++)
		if (strcmp(real, bases->items[i]) == 0)
			return true;
	return false;
}

char *locate_host_path(const struct strings *bases, const char *path)
{
	AUTO_FREE char *prefix = xstrdup(path);

	/* What lies behind the layer's name is left as it is: its links mean other things inside.
	 */
	for (char *end = prefix + strlen(prefix); bases->count && end && end > prefix;
	     end = strrchr(prefix, '/')) {
		const char *inside = path + (end - prefix);

		*end = '\0';
		if (is_layer(bases, prefix))
			return xstrdup(inside[0] ? inside : "/");
	}
	return NULL;
}

static int open_real(const struct strings *bases, const char *path, struct stat *attributes)
{
	AUTO_FREE char *real = locate_real(bases, path);
	AUTO_CLOSE int fd = open_entry(bases, real);
	int rc = fd < 0 ? fd : SYS(fstat(fd, attributes));

	return rc < 0 ? rc : take_fd(&fd);
}

int locate_stat(const struct strings *bases, const char *path, struct stat *attributes)
{
	AUTO_CLOSE int fd = open_real(bases, path, attributes);

	return fd < 0 ? fd : 0;
}

int locate_open_file(const struct strings *bases, const char *path)
{
	struct stat attributes;
	AUTO_CLOSE int fd = open_real(bases, path, &attributes);

	if (fd < 0)
		return fd;
	if (!S_ISREG(attributes.st_mode))
		return -EINVAL;
	return SYS(open(fd_path(fd).text, O_RDONLY | O_CLOEXEC));
}

bool locate_exists(const struct strings *bases, const char *path)
{
	return locate_stat(bases, path, &(struct stat){ 0 }) == 0;
}
