#include "common/paths.h"

#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "common/tree.h"

const char *path_name(const char *path)
{
	return strrchr(path, '/') + 1;
}

char *path_parent(const char *path)
{
	size_t length = (size_t)(path_name(path) - path);

	return xstrndup(path, length > 1 ? length - 1 : 1);
}

const char *path_below(const char *path, const char *ancestor)
{
	const char *rest = path + strlen(ancestor);

	return rest + (*rest == '/');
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

static char *normalise(const char *path, bool follow)
{
	AUTO_FREE char *components = xstrdup(path);
	char *result = (path[0] == '/' ? NULL : getcwd(NULL, 0)) ?: xstrdup("/");
	for (char *rest = components, *name; (name = strsep(&rest, "/"));) {
		if (!name[0] || strcmp(name, ".") == 0)
			continue;

		AUTO_FREE char *parent = result;
		AUTO_FREE char *next =
			strcmp(name, "..") == 0 ? path_parent(parent) : path_join(parent, name);
		result = (follow ? realpath(next, NULL) : NULL) ?: take_pointer(&next);
	}
	return result;
}

char *path_absolute(const char *path)
{
	return normalise(path, false);
}

char *path_real(const char *path)
{
	return realpath(path, NULL) ?: normalise(path, true);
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
