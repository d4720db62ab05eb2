#include "common/lexical.h"

#include <string.h>

#include "common/alloc.h"
#include "common/scope.h"

char *lexical_path(const char *start, const char *path)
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
