#include "launcher/paths/rules.h"

#include <string.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/paths/defaults.h"
#include "launcher/paths/home.h"
#include "launcher/paths/locate.h"

static const char *const kernel_directories[] = { "/dev", "/proc", "/sys" };

static void add_seals(const struct options *options, const char *state_dir,
		      struct path_rules *rules)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernel_directories); i++) {
		path_rules_add_literal(rules, PATH_SHOW, kernel_directories[i]);
		path_rules_add(rules, PATH_SEAL, path_join(kernel_directories[i], "*"));
	}
	if (state_dir) {
		AUTO_FREE char *inside = locate_host_path(&options->bases, state_dir);

		path_rules_add_literal(rules, PATH_SEAL, state_dir);
		if (inside)
			path_rules_add_literal(rules, PATH_SEAL, inside);
	}
}

static void show_each(const struct strings *paths, struct path_rules *rules)
{
	for (size_t i = 0; i < paths->count; i++)
		path_rules_add_literal(rules, PATH_SHOW, paths->items[i]);
}

static bool is_hidden(const struct pattern *rules, const char *path)
{
	AUTO(match_release) struct match match = locate_match(rules, path);

	return match.verdict.hidden;
}

static bool user_hides(const struct options *options, const struct pattern *own,
		       const char *pattern)
{
	if (options->path_rule_count == 0)
		return false;

	AUTO_FREE char *path = pattern_unescape(pattern);
	AUTO_FREE char *real = locate_real(&options->bases, path);
	return is_hidden(own, path) || is_hidden(own, real);
}

/* The deeper rule wins in the union, and one of ours must not undo a --hide above it. */
static void show_essentials(const struct options *options, struct path_rules *rules)
{
	AUTO(path_rules_release) struct path_rules wanted = { 0 };
	AUTO(locate_rules_release)
	struct pattern *own =
		locate_rules(&options->bases, options->path_rules, options->path_rule_count);
	AUTO_FREE char *home = home_directory();

	show_system(&wanted);
	show_command(options, &wanted);
	if (home) {
		AUTO_FREE char *real = locate_real(&options->bases, home);

		path_rules_add_literal(&wanted, PATH_SHOW, strstr(home, "/..") ? real : home);
	}
	for (size_t i = 0; i < wanted.count; i++)
		if (!user_hides(options, own, wanted.items[i].pattern))
			path_rules_add(rules, wanted.items[i].kind,
				       path_tidy(wanted.items[i].pattern));
}

void path_rules_build(const struct options *options, const char *state_dir,
		      struct path_rules *rules)
{
	*rules = (struct path_rules){ 0 };
	for (size_t i = 0; i < options->path_rule_count; i++)
		path_rules_add(rules, options->path_rules[i].kind,
			       xstrdup(options->path_rules[i].pattern));
	hide_credentials(&options->bases, rules);
	add_seals(options, state_dir, rules);
	show_each(&options->binds, rules);
	show_each(&options->tmpfs, rules);
	path_rules_add_literal(rules, PATH_SHOW, options->chdir);
	if (options->own_files_only && !options->listed_files_only)
		show_essentials(options, rules);
}
