/* The --learn file: the tightest policy that the run fits. */
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/escape.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/options/syntax.h"
#include "launcher/paths/locate.h"
#include "launcher/paths/pattern.h"
#include "launcher/report/tell.h"

enum {
	LINE_WIDTH = 90
};

static void write_setting(FILE *out, const char *option, const char *value)
{
	AUTO_FREE char *quoted = policy_quote(value);

	fprintf(out, "%s = %s\n", option, quoted);
}

static void write_each(FILE *out, const char *option, const struct strings *values)
{
	for (size_t i = 0; i < values->count; i++)
		write_setting(out, option, values->items[i]);
}

static void write_heading(FILE *out, const struct options *options)
{
	fputs("# A unionjail policy, learned from:", out);
	for (char *const *word = options->command; word && *word; word++) {
		AUTO_FREE char *quoted = escape_shell_word(*word);

		/* However long the command, the line must stay one that a policy may hold. */
		if (ftell(out) + (long)strlen(quoted) > 4L * LINE_WIDTH) {
			fputs(" ...", out);
			break;
		}
		fprintf(out, " %s", quoted);
	}
	fputs("\n# It allows only what that run did. Read it before you rely on it.\n", out);
}

/* What the program was given. A variable's value may be a secret, so none is written down. */
static void write_surroundings(FILE *out, const struct options *options)
{
	fprintf(out, "\nnet = %s\n", options->host_network ? "host" : "none");
	if (options->root)
		fputs("root = yes\n", out);
	if (options->image_layers)
		fputs("image-layers = yes\n", out);
	write_each(out, "base", &options->bases);
	write_each(out, "bind", &options->binds);
	write_each(out, "tmpfs", &options->tmpfs);
	if (options->keep_env)
		fputs("keep-env = yes\n", out);
	for (size_t i = 0; i < options->env.count; i++)
		if (!strchr(options->env.items[i], '='))
			write_setting(out, "env", options->env.items[i]);
}

static void write_names(FILE *out, const char *const *names, size_t count)
{
	for (size_t i = 0, column = 0; i < count; i++) {
		column += (size_t)fprintf(out, "%s=%s", column ? ", " : "only = ", names[i]);
		if (i + 1 == count || column + strlen(names[i + 1]) >= LINE_WIDTH) {
			fputc('\n', out);
			column = 0;
		}
	}
}

static int compare_names(const void *a, const void *b)
{
	return path_order(*(const char *const *)a, *(const char *const *)b);
}

static void write_calls(FILE *out, const struct tally *used)
{
	AUTO_FREE const char **names = xrealloc(NULL, used->count + 1, sizeof(*names));

	for (size_t i = 0; i < used->count; i++)
		names[i] = used->items[i].text;
	qsort(names, used->count, sizeof(*names), compare_names);
	fputs("\n# The calls that it made; any other fails with EPERM.\n"
	      "# With \"=\" a name does not stand for the other calls that do the same job.\n",
	      out);
	write_names(out, names, used->count);
}

static void collect(void *context, const char *path)
{
	struct strings *paths = context;

	APPEND(paths->items, paths->count, xstrdup(path));
}

static bool collect_sorted(const struct notices *notices, enum union_notice notice,
			   struct strings *paths)
{
	bool whole = notices_each(notices, notice, collect, paths);

	if (paths->count)
		qsort(paths->items, paths->count, sizeof(char *), compare_names);
	return whole;
}

static bool is_among(const char *path, const struct strings *sorted)
{
	return sorted->count &&
	       bsearch(&path, sorted->items, sorted->count, sizeof(char *), compare_names);
}

/*
 * A rule that names a link reaches its target, which the run may not have been allowed to see.
 * One with a wildcard does not, so "lin[k]" is the link alone.
 */
static void write_path(FILE *out, const char *option, const char *path, bool link_alone)
{
	AUTO_FREE char *head = xstrndup(path, strlen(path) - link_alone);
	AUTO_FREE char *escaped = pattern_escape(head);
	const char *last = path + strlen(head);
	AUTO_FREE char *pattern =
		link_alone ? xformat("%s[%s%s]", escaped, strchr("!^]\\", *last) ? "\\" : "", last)
			   : take_pointer(&escaped);

	write_setting(out, option, pattern);
}

static void write_changed(FILE *out, const struct options *options, const struct strings *changed)
{
	if (changed->count)
		fputs("\n# The existing files that it changed. It may always create new ones.\n",
		      out);
	for (size_t i = 0; i < changed->count; i++) {
		const char *path = changed->items[i];
		AUTO_FREE char *real = locate_real(&options->bases, path);
		bool is_link = strcmp(real, path) != 0;
		struct stat attributes;

		write_path(out, "allow", path, is_link);
		if (!is_link && locate_stat(&options->bases, path, &attributes) == 0 &&
		    S_ISDIR(attributes.st_mode)) {
			AUTO_FREE char *escaped = pattern_escape(path);
			AUTO_FREE char *contents = path_join(escaped, "*");

			write_setting(out, "hide", contents);
		}
	}
}

static void write_used(FILE *out, const struct options *options, const struct strings *used,
		       const struct strings *changed)
{
	fputs("\n# The paths that it looked up. All others are absent.\nlisted-files-only = yes\n",
	      out);
	for (size_t i = 0; i < used->count; i++) {
		const char *path = used->items[i];

		/* A directory on the way to a visible path shows without being named. */
		if ((i + 1 < used->count && path_within(used->items[i + 1], path)) ||
		    is_among(path, changed))
			continue;

		AUTO_FREE char *real = locate_real(&options->bases, path);
		write_path(out, "show", path, !is_among(real, used));
	}
}

int tell_policy(FILE *out, const struct options *options, const struct outcome *outcome)
{
	AUTO(strings_release) struct strings used = { 0 }, changed = { 0 };

	if (!collect_sorted(outcome->notices, NOTICE_USED, &used) ||
	    !collect_sorted(outcome->notices, NOTICE_CHANGED, &changed))
		return refuse(-EFBIG, "the program used more paths than a policy can hold");

	write_heading(out, options);
	write_surroundings(out, options);
	write_calls(out, &outcome->findings->used);
	write_used(out, options, &used, &changed);
	write_changed(out, options, &changed);
	return 0;
}
