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
	path_rules_add(rules, kind, pattern_escape(path));
}

void path_rules_release(struct path_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		free_pointer(&rules->items[i].pattern);
	free(rules->items);
	*rules = (struct path_rules){ 0 };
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
