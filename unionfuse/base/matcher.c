#include "unionfuse/base/matcher.h"

#include <fnmatch.h>
#include <string.h>
#include <uthash.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"

#define KIND(kind) (1U << (kind))
#define SHOWING_KINDS (KIND(PATH_SHOW) | KIND(PATH_READ) | KIND(PATH_ALLOW))

enum {
	MAX_LINKS = 40
};

/* One component of one or more patterns. */
struct pattern {
	char *text;
	/* The rules that end here, and those that end further down. */
	unsigned kinds, kinds_below;
	/* Both keyed by text: plain names, and names with wildcards. */
	struct pattern *literals, *globs;
	struct pattern *any_depth;
	bool is_any_depth;

	/* Of a glob: how much plain text it starts and ends with, to spare most fnmatch calls. */
	size_t length, head, tail;
	/* Of a literal: what the base has there. */
	bool absent;
	char *link;
	UT_hash_handle hh;
};

struct compiler {
	struct pattern *root;
	link_reader *read_link;
	void *context;
};

static struct pattern *child_in(struct pattern **table, const char *text, bool *added)
{
	struct pattern *child;

	HASH_FIND_STR(*table, text, child);
	*added = !child;
	if (child)
		return child;
	child = xalloc(sizeof(*child));
	child->text = xstrdup(text);
	child->length = strlen(text);
	child->head = strcspn(text, "*?[\\");
	while (child->tail < child->length &&
	       !strchr("*?[]\\", text[child->length - child->tail - 1]))
		child->tail++;
	HASH_ADD_KEYPTR(hh, *table, child->text, child->length, child);
	return child;
}

static struct pattern *wildcard_child(struct pattern *parent, const char *component)
{
	if (strcmp(component, "**") != 0)
		return child_in(&parent->globs, component, &(bool){ false });
	if (!parent->any_depth) {
		parent->any_depth = xalloc(sizeof(*parent));
		parent->any_depth->is_any_depth = true;
	}
	return parent->any_depth;
}

/*
 * `*path` is the base path of `parent`, and moves on to the child's. It is NULL once a wildcard,
 * a link or an absent name has been passed.
 */
static struct pattern *add_component(const struct compiler *compiler, struct pattern *parent,
				     const char *component, char **path)
{
	AUTO_FREE char *name = pattern_wild_part(component) ? NULL : pattern_unescape(component);
	AUTO_FREE char *parent_path = take_pointer(path);
	bool added;

	if (!name)
		return wildcard_child(parent, component);

	struct pattern *child = child_in(&parent->literals, name, &added);
	if (parent_path && !parent->absent && !parent->link) {
		*path = path_join(parent_path, name);
		if (added)
			child->absent = compiler->read_link(compiler->context, *path,
							    &child->link) == -ENOENT;
	}
	return child;
}

static void add_rule(const struct compiler *compiler, enum path_rule_kind kind, const char *pattern,
		     unsigned links)
{
	AUTO_FREE char *copy = xstrdup(pattern), *path = xstrdup("/"), *followed = NULL;
	struct pattern *at = compiler->root;
	char *rest = copy, *component;

	while ((component = strsep(&rest, "/"))) {
		if (!component[0])
			continue;
		at->kinds_below |= KIND(kind);
		at = add_component(compiler, at, component, &path);
		if (!path || !at->link)
			continue;

		AUTO_FREE char *parent = path_parent(path);
		AUTO_FREE char *destination = path_from(parent, at->link);
		AUTO_FREE char *escaped = pattern_escape(destination);
		followed = xformat("%s/%s", escaped, rest ? rest : "");
		/* The way to a visible file must be visible. */
		if (KIND(kind) & SHOWING_KINDS)
			at->kinds |= KIND(PATH_SHOW);
	}
	at->kinds |= KIND(kind);
	if (followed && links < MAX_LINKS)
		add_rule(compiler, kind, followed, links + 1);
}

struct pattern *matcher_compile(const struct path_rule *rules, size_t count, link_reader *read_link,
				void *context)
{
	const struct compiler compiler = { xalloc(sizeof(struct pattern)), read_link, context };

	for (size_t i = 0; i < count; i++)
		add_rule(&compiler, rules[i].kind, rules[i].pattern, 0);
	return compiler.root;
}

static void free_table(struct pattern *table)
{
	struct pattern *child = table;

	HASH_CLEAR(hh, table);
	while (child) {
		struct pattern *next = child->hh.next;

		matcher_free(child);
		child = next;
	}
}

void matcher_free(struct pattern *root)
{
	if (!root)
		return;
	free_table(root->literals);
	free_table(root->globs);
	matcher_free(root->any_depth);
	free(root->link);
	free(root->text);
	free(root);
}

static bool glob_matches(const struct pattern *glob, const char *name, size_t length)
{
	return length >= glob->head + glob->tail && memcmp(name, glob->text, glob->head) == 0 &&
	       memcmp(name + length - glob->tail, glob->text + glob->length - glob->tail,
		      glob->tail) == 0 &&
	       fnmatch(glob->text, name, 0) == 0;
}

/* Note that `pattern` matched, as does a "**" behind it. Returns the kinds that end there. */
static unsigned reach(struct match *match, const struct pattern *pattern)
{
	unsigned kinds = 0;

	for (; pattern; pattern = pattern->any_depth) {
		size_t i = 0;

		while (i < match->open_count && match->open[i] != pattern)
			i++;
		if (i == match->open_count && pattern->kinds_below)
			APPEND(match->open, match->open_count, pattern);
		match->verdict.passage |= (pattern->kinds_below & SHOWING_KINDS) != 0;
		kinds |= pattern->kinds;
	}
	return kinds;
}

static void apply(struct verdict *verdict, unsigned kinds)
{
	if (kinds & KIND(PATH_HIDE))
		verdict->hidden = verdict->secret = true;
	if (kinds & (KIND(PATH_READ) | KIND(PATH_ALLOW)))
		verdict->hidden = verdict->secret = false;
	if (kinds & KIND(PATH_ALLOW))
		verdict->frozen = false;
	verdict->named = (kinds & SHOWING_KINDS) != 0;
	verdict->sealed |= (kinds & KIND(PATH_SEAL)) != 0;
	verdict->read_only |= (kinds & KIND(PATH_READ_ONLY)) != 0;
}

struct match match_root(const struct pattern *root, bool own_files_only)
{
	struct match match = { .verdict = { .hidden = own_files_only, .frozen = own_files_only } };

	apply(&match.verdict, reach(&match, root));
	return match;
}

struct match match_step(const struct match *parent, const char *name)
{
	struct match match = { .verdict = parent->verdict };
	size_t length = parent->open_count ? strlen(name) : 0;
	unsigned kinds = 0;

	match.verdict.passage = false;
	for (size_t i = 0; i < parent->open_count; i++) {
		const struct pattern *open = parent->open[i], *child;

		if (open->is_any_depth)
			kinds |= reach(&match, open);
		HASH_FIND(hh, open->literals, name, length, child);
		kinds |= reach(&match, child);
		for (child = open->globs; child; child = child->hh.next)
			if (glob_matches(child, name, length))
				kinds |= reach(&match, child);
	}
	apply(&match.verdict, kinds);
	return match;
}

void match_release(struct match *match)
{
	free(take_pointer(&match->open));
	match->open_count = 0;
}

bool match_awaits(const struct match *match, enum path_rule_kind kind)
{
	for (size_t i = 0; i < match->open_count; i++)
		if (match->open[i]->kinds_below & KIND(kind))
			return true;
	return false;
}
