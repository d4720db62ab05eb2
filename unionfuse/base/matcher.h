/*
 * Path rules (rules.h) compiled to a tree of components. A directory keeps the match that its
 * path reached, so judging a name takes one step from there, and nothing where no rule is near.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "unionfuse/rules.h"

struct verdict {
	bool hidden : 1;
	/* Hidden by a rule, rather than by the default of own_files_only. */
	bool secret : 1;
	bool sealed : 1;
	/* A rule for this very entry shows it. */
	bool named : 1;
	/* Something visible may lie below. */
	bool passage : 1;
	bool read_only : 1;
	/* Under own_files_only: may not be changed itself, though a directory takes new names. */
	bool frozen : 1;
};

struct pattern;

struct match {
	struct verdict verdict;
	/* The patterns that can still match further down. */
	const struct pattern **open;
	size_t open_count;
};

/* As readlink(2) on a base path whose parents are no links: the caller frees the target. */
typedef int link_reader(void *context, const char *path, char **target);

struct pattern *matcher_compile(const struct path_rule *rules, size_t count, link_reader *read_link,
				void *context);
void matcher_free(struct pattern *root);

struct match match_root(const struct pattern *root, bool own_files_only);
struct match match_step(const struct match *parent, const char *name);
void match_release(struct match *match);

/* Whether a rule of this kind may match below. */
bool match_awaits(const struct match *match, enum path_rule_kind kind);

static inline bool verdict_shows(struct verdict verdict, bool is_directory)
{
	return !verdict.sealed &&
	       (!verdict.hidden || verdict.named || (verdict.passage && is_directory));
}
