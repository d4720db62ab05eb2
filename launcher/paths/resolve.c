/* From paths as people type them to the paths and patterns that they mean in the jail. */
#include <limits.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/options.h"
#include "launcher/paths/home.h"
#include "launcher/paths/locate.h"
#include "launcher/paths/pattern.h"

static const struct strings host = { 0 };

struct origin {
	const struct strings *bases;
	/* The caller's directory on the host and in the jail. Each is NULL if it is not there. */
	char *on_host, *in_jail;
	/* Where the program starts. */
	const char *start;
};

static void origin_release(struct origin *origin)
{
	free(origin->on_host);
	free(origin->in_jail);
}

/* A path into a layer, as a shell completes it, means the file that it leads to. */
static char *through_layer(const struct origin *origin, const char *path)
{
	const struct strings *bases = origin->bases;

	if (bases->count == 0 || (path[0] == '/' ? locate_exists(bases, path) : !origin->on_host))
		return NULL;

	AUTO_FREE char *whole = path[0] == '/' ? xstrdup(path) : path_join(origin->on_host, path);
	return locate_host_path(bases, whole);
}

/* From the caller's directory, unless only the program's has such a file. */
static char *from_directory(const struct origin *origin, const char *path)
{
	AUTO_FREE char *near = path_join(origin->in_jail ?: origin->start, path);
	AUTO_FREE char *far = path_join(origin->start, path);

	if (strcmp(near, far) != 0 && !locate_exists(origin->bases, near) &&
	    locate_exists(origin->bases, far))
		return take_pointer(&far);
	return take_pointer(&near);
}

/* ".." is followed as the kernel would. Other links stay, for the union to follow. */
static char *without_dots(const struct strings *bases, const char *path)
{
	AUTO_FREE char *slashed = xformat("%s/", path);
	char *behind = NULL;

	for (char *at = slashed; (at = strstr(at, "/../")); at += 3)
		behind = at + 3;
	if (!behind)
		return path_tidy(path);
	*behind = '\0';

	AUTO_FREE char *real = locate_real(bases, slashed);
	AUTO_FREE char *whole = xformat("%s/%s", real, behind + 1);
	return path_tidy(whole);
}

static int find_path(const struct origin *origin, const char *typed, char **result)
{
	AUTO_FREE char *path = NULL;
	int rc = strlen(typed) < PATH_MAX ? expand_tilde(typed, &path)
					  : fail(-ENAMETOOLONG, "cannot use %.40s...", typed);

	if (rc < 0)
		return rc;

	AUTO_FREE char *absolute = through_layer(origin, path);
	if (!absolute)
		absolute = path[0] == '/' ? xstrdup(path) : from_directory(origin, path);
	*result = without_dots(origin->bases, absolute);
	return 0;
}

static void add_below(struct path_rules *rules, enum path_rule_kind kind, const char *directory,
		      const char *middle, const char *pattern)
{
	AUTO_FREE char *escaped = pattern_escape(directory);
	AUTO_FREE char *whole = xformat("%s/%s/%s", escaped, middle, pattern);

	path_rules_add(rules, kind, path_tidy(whole));
}

/* `wild` is where the components with wildcards start in the rule's text. */
static int resolve_wildcards(const struct origin *origin, const struct path_rule *rule,
			     const char *wild, struct path_rules *rules)
{
	AUTO_FREE char *slashed = xformat("/%s/", wild);
	AUTO_FREE char *head = xstrndup(rule->pattern, (size_t)(wild - rule->pattern));
	AUTO_FREE char *typed = pattern_unescape(head), *directory = NULL;
	const char *behind = wild + strcspn(wild, "/");

	if (strstr(slashed, "/../"))
		return refuse(-EINVAL, "'%s' has '..' behind a wildcard", rule->pattern);

	int rc = find_path(origin, typed, &directory);
	if (rc < 0)
		return rc;

	const char *depth = !head[0] && !behind[strspn(behind, "/")] ? "**" : "";
	add_below(rules, rule->kind, directory, depth, wild);
	if (!head[0] && strcmp(directory, origin->start) != 0)
		add_below(rules, rule->kind, origin->start, depth, wild);
	return 0;
}

/* A path that is in the jail as typed, and also leads into a layer, is ruled in both places. */
static void add_through_layer(const struct origin *origin, const struct path_rule *rule,
			      const char *path, struct path_rules *rules)
{
	AUTO_FREE char *inside = locate_host_path(origin->bases, path);

	if (inside && locate_exists(origin->bases, inside))
		path_rules_add_literal(rules, rule->kind, inside);
}

static int resolve_rule(const struct origin *origin, const struct path_rule *rule,
			struct path_rules *rules)
{
	AUTO_FREE char *path = NULL;
	int rc = find_path(origin, rule->pattern, &path);

	if (rc < 0)
		return rc;

	/* "notes[1].txt" is a name if there is such a file. A rule that forbids takes it both ways.
	 */
	bool forbids = rule->kind == PATH_HIDE || rule->kind == PATH_READ_ONLY;
	bool plain = !strpbrk(rule->pattern, "*?[\\");
	bool named = plain || locate_exists(origin->bases, path);
	if (named)
		path_rules_add_literal(rules, rule->kind, path);
	if (named && forbids)
		add_through_layer(origin, rule, path, rules);
	if (plain || (named && !forbids))
		return 0;

	const char *wild = pattern_wild_part(rule->pattern);
	if (wild)
		return resolve_wildcards(origin, rule, wild, rules);

	AUTO_FREE char *typed = pattern_unescape(rule->pattern), *unescaped = NULL;
	rc = find_path(origin, typed, &unescaped);
	if (rc == 0)
		path_rules_add_literal(rules, rule->kind, unescaped);
	return rc;
}

static int resolve_rules(const struct origin *origin, struct options *options)
{
	AUTO(path_rules_release)
	struct path_rules typed = { options->path_rules, options->path_rule_count };
	struct path_rules rules = { 0 };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < typed.count; i++)
		rc = resolve_rule(origin, &typed.items[i], &rules);
	options->path_rules = rules.items;
	options->path_rule_count = rules.count;

	for (size_t i = 0; i < rules.count; i++) {
		const struct path_rule *rule = &rules.items[i];

		if (rule->kind == PATH_READ_ONLY && !pattern_wild_part(rule->pattern)) {
			AUTO_FREE char *path = pattern_unescape(rule->pattern);

			APPEND(options->read_only.items, options->read_only.count,
			       locate_real(origin->bases, path));
		}
	}
	return rc;
}

/* Replaces `*typed`. */
static int resolve_real(const struct origin *origin, char **typed)
{
	AUTO_FREE char *path = NULL;
	int rc = find_path(origin, *typed, &path);

	if (rc < 0)
		return rc;
	free(*typed);
	*typed = locate_real(origin->bases, path);
	return 0;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, so that an outer mount comes before one inside it, and each named once. */
static int resolve_mounts(const struct origin *origin, const char *option, struct strings *mounts)
{
	size_t kept = 0;

	for (size_t i = 0; i < mounts->count; i++) {
		int rc = resolve_real(origin, &mounts->items[i]);

		if (rc == 0 && strcmp(mounts->items[i], "/") == 0)
			rc = refuse(-EINVAL, "it cannot take the place of the jail's root");
		if (rc < 0) {
			error_prefix("%s", option);
			return rc;
		}
	}
	if (mounts->count)
		qsort(mounts->items, mounts->count, sizeof(char *), compare_paths);
	for (size_t i = 0; i < mounts->count; i++) {
		if (kept > 0 && strcmp(mounts->items[kept - 1], mounts->items[i]) == 0)
			free(mounts->items[i]);
		else
			mounts->items[kept++] = mounts->items[i];
	}
	mounts->count = kept;
	return 0;
}

static char *caller_in_jail(const struct options *options, const char *on_host)
{
	struct stat attributes;

	if (options->bases.count == 0)
		return xstrdup(on_host);
	for (size_t i = 0; i < options->binds.count; i++)
		if (path_within(on_host, options->binds.items[i]))
			return xstrdup(on_host);

	char *inside = locate_host_path(&options->bases, on_host);
	if (!inside && locate_stat(&options->bases, on_host, &attributes) == 0 &&
	    S_ISDIR(attributes.st_mode))
		return locate_real(&options->bases, on_host);
	return inside;
}

int options_resolve(struct options *options)
{
	AUTO(origin_release)
	struct origin origin = { .bases = &options->bases,
				 .on_host = getcwd(NULL, 0),
				 .start = "/" };

	/* Were we to go on from "/", a relative rule would miss and a command run in the wrong
	 * place. */
	if (!origin.on_host && !(options->chdir && strchr("/~", options->chdir[0]))) {
		int rc = fail(negative_errno(), "cannot find the current directory");

		error_hint("Change to one that exists, or give --chdir an absolute path.");
		return rc;
	}

	/* What is bound is the host's, whatever the base. */
	const struct origin outside = { &host, NULL, origin.on_host, origin.on_host ?: "/" };
	int rc = resolve_mounts(&outside, "--bind", &options->binds);
	if (rc < 0)
		return rc;

	origin.in_jail = origin.on_host ? caller_in_jail(options, origin.on_host) : NULL;
	if (options->chdir)
		rc = resolve_real(&origin, &options->chdir);
	else
		options->chdir = xstrdup(origin.in_jail ?: "/");
	origin.start = options->chdir;

	if (rc == 0)
		rc = resolve_mounts(&origin, "--tmpfs", &options->tmpfs);
	return rc < 0 ? rc : resolve_rules(&origin, options);
}
