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

/* The matcher's link_reader. */
static int read_link(void *context, const char *path, char **target)
{
	const struct strings *bases = context;

	if (bases->count == 0)
		return read_link_at(AT_FDCWD, path, target);

	AUTO_CLOSE int fd = open_entry(bases, path);
	/* With an empty name, ENOENT means that the entry is there and is no link. */
	return fd < 0 ? fd : read_link_at(fd, "", target) < 0 ? -EINVAL : 0;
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
	struct strings layers = *bases;
	int links = 0;

	while (*(rest += strspn(rest, "/"))) {
		AUTO_FREE char *name = xstrndup(rest, strcspn(rest, "/"));

		rest += strlen(name);
		if (strcmp(name, "..") == 0 && done[0])
			*strrchr(done, '/') = '\0';
		if (strcmp(name, "..") == 0 || strcmp(name, ".") == 0)
			continue;

		AUTO_FREE char *next = xformat("%s/%s", done, name), *target = NULL;
		if (links == MOST_LINKS || read_link(&layers, next, &target) < 0) {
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

struct pattern *locate_rules(const struct strings *bases, const struct path_rule *rules,
			     size_t count)
{
	struct strings layers = *bases;

	return matcher_compile(rules, count, read_link, &layers);
}

void locate_rules_release(struct pattern **rules)
{
	matcher_free(*rules);
}

struct match locate_match(const struct pattern *rules, const char *path)
{
	AUTO_FREE char *names = xstrdup(path);
	struct match match = match_root(rules, false);

	for (char *rest, *name = strtok_r(names, "/", &rest); name;
	     name = strtok_r(NULL, "/", &rest)) {
		struct match next = match_step(&match, name);

		match_release(&match);
		match = next;
	}
	return match;
}
