/* Patterns as unionfuse/rules.h defines them, and lists of rules that own theirs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "unionfuse/rules.h"

struct path_rules {
	struct path_rule *items;
	size_t count;
};

/* Takes `pattern` over. */
void path_rules_add(struct path_rules *rules, enum path_rule_kind kind, char *pattern);
/* A rule for exactly this path, whatever characters it holds. */
void path_rules_add_literal(struct path_rules *rules, enum path_rule_kind kind, const char *path);
void path_rules_release(struct path_rules *rules);

/* An absolute path without empty components, "." or a trailing slash, to be freed. ".." stays. */
char *path_tidy(const char *path);
