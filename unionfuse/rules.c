#include "unionfuse/rules.h"

#include <string.h>

#include "common/alloc.h"

char *pattern_escape(const char *path)
{
	char *pattern = xalloc(2 * strlen(path) + 1), *out = pattern;

	for (; *path; path++) {
		if (strchr("*?[\\", *path))
			*out++ = '\\';
		*out++ = *path;
	}
	return pattern;
}

char *pattern_unescape(const char *pattern)
{
	char *path = xalloc(strlen(pattern) + 1);

	for (char *out = path; *pattern; *out++ = *pattern++)
		if (pattern[0] == '\\' && pattern[1])
			pattern++;
	return path;
}

const char *pattern_wild_part(const char *pattern)
{
	const char *component = pattern;

	for (const char *at = pattern; *at; at++) {
		if (*at == '/')
			component = at + 1;
		else if (strchr("*?[", *at))
			return component;
		else if (at[0] == '\\' && at[1] && at[1] != '/')
			at++;
	}
	return NULL;
}
