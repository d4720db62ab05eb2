#include "launcher/paths/pattern.h"

#include <string.h>

#include "common/alloc.h"
#include "common/scope.h"

void path_rules_add(struct path_rules *rules, enum path_rule_kind kind, char *pattern)
{
	APPEND(rules->items, rules->count, (struct path_rule){ kind, pattern });
}

void path_rules_add_literal(struct path_rules *rules, enum path_rule_kind kind, const char *path)
{
	path_rules_add(rules, kind, rule_pattern_for(path));
}

void path_rules_release(struct path_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		free_pointer(&rules->items[i].pattern);
	free(rules->items);
	*rules = (struct path_rules){ 0 };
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

static const char *next_component(const char *path)
{
	path += strcspn(path, "/");
	return path + strspn(path, "/");
}

char *path_tidy(const char *path)
{
	char *result = xalloc(strlen(path) + 2), *out = result;

	for (path += strspn(path, "/"); *path; path = next_component(path)) {
		size_t length = strcspn(path, "/");

		if (length > 1 || path[0] != '.') {
			*out++ = '/';
			out = mempcpy(out, path, length);
		}
	}
	result[0] = '/';
	return result;
}
