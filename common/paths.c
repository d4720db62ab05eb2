#include "common/paths.h"

#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/scope.h"

const char *path_name(const char *path)
{
	return strrchr(path, '/') + 1;
}

char *path_parent(const char *path)
{
	size_t length = (size_t)(path_name(path) - path);

	return xstrndup(path, length > 1 ? length - 1 : 1);
}

void path_climb(char **path)
{
	AUTO_FREE char *child = *path;

	*path = path_parent(child);
}

const char *path_below(const char *path, const char *ancestor)
{
	const char *rest = path + strlen(ancestor);

	return rest + (*rest == '/');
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

static int rank(char byte)
{
	return byte == '\0' ? 0 : byte == '/' ? 1 : (unsigned char)byte + 1;
}

int path_order(const char *a, const char *b)
{
	while (*a && *a == *b) {
		a++;
		b++;
	}
	return rank(*a) - rank(*b);
}

char *path_from(const char *start, const char *path)
{
	AUTO_FREE char *whole = xformat("%s/%s", path[0] == '/' ? "" : start, path);
	char *result = xalloc(strlen(whole) + 2), *end = result;

	for (char *rest = whole; rest;) {
		const char *name = strsep(&rest, "/");

		if (strcmp(name, "..") == 0) {
			while (end > result && *--end != '/')
				;
		} else if (name[0] && strcmp(name, ".") != 0) {
			end = stpcpy(stpcpy(end, "/"), name);
		}
	}
	if (end == result)
		*end++ = '/';
	*end = '\0';
	return result;
}

char *path_absolute(const char *path)
{
	AUTO_FREE char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);

	return path_from(here ?: "/", path);
}

char *path_real(const char *path)
{
	char *real = realpath(path, NULL);
	if (real)
		return real;

	AUTO_FREE char *absolute = path_absolute(path), *parent = path_parent(absolute);
	AUTO_FREE char *real_parent = absolute[1] ? path_real(parent) : xstrdup("/");
	return path_join(real_parent, path_name(absolute));
}

int make_private_path(const char *path)
{
	int rc = SYS(mkdir(path, 0700));

	if (rc == -ENOENT) {
		AUTO_FREE char *parent = path_parent(path);

		rc = make_private_path(parent) ?: SYS(mkdir(path, 0700));
	}
	return rc == -EEXIST ? 0 : rc;
}

char *random_name(const char *prefix)
{
	uint64_t number;

	if (getrandom(&number, sizeof(number), 0) != sizeof(number))
		abort();
	return xformat("%s%016" PRIx64, prefix, number);
}
