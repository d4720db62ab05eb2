/*
 * Programs probe many paths that they can do without. Of those that a rule withheld, the summary
 * leads with the ones that the user is likely to miss, and passes over the routine.
 */
#include <string.h>

#include "common/alloc.h"
#include "common/escape.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/paths/defaults.h"
#include "launcher/report/tell.h"

enum {
	MOST_PATHS = 5
};

enum interest {
	/* In the command, or below the working directory. */
	INTEREST_NEAR,
	INTEREST_USUAL,
	/* Met while searching PATH: worth telling only when the program failed. */
	INTEREST_SEARCHED,
	INTEREST_NONE,
};

/* A list of paths whose title is printed with the first of them. */
struct listing {
	FILE *out;
	const struct options *options;
	const char *title;
	/* Which hidden paths this pass lists. */
	enum interest interest;
	size_t count;
};

static bool command_mentions(const struct options *options, const char *name)
{
	for (char *const *word = options->command; word && *word; word++)
		if (strstr(*word, name))
			return true;
	return false;
}

static bool leads_to_programs(const struct options *options, const char *path)
{
	AUTO_FREE char *directories = xstrdup(command_search_path(options));

	for (char *rest = directories, *directory; (directory = strsep(&rest, ":"));)
		if (directory[0] == '/' && path_within(directory, path))
			return true;
	return false;
}

static enum interest interest_in(const struct options *options, const char *path)
{
	if (command_mentions(options, path_name(path)))
		return INTEREST_NEAR;
	if (is_history_file(path))
		return INTEREST_NONE;
	if (leads_to_programs(options, path))
		return INTEREST_SEARCHED;
	return path_within(path, options->chdir) ? INTEREST_NEAR : INTEREST_USUAL;
}

static bool has_room(struct listing *listing)
{
	if (listing->count++ == 0)
		fprintf(listing->out, SAY "%s:\n", listing->title);
	return listing->count <= MOST_PATHS;
}

static void list_hidden(void *context, const char *path)
{
	struct listing *listing = context;

	if (interest_in(listing->options, path) == listing->interest && has_room(listing)) {
		AUTO_FREE char *word = escape_shell_word(path);

		fprintf(listing->out, "  --allow %s\n", word);
	}
}

static void list_read_only(void *context, const char *path)
{
	struct listing *listing = context;

	if (has_room(listing)) {
		AUTO_FREE char *text = escape(path);

		fprintf(listing->out, "  %s\n", text);
	}
}

static void count_the_rest(const struct listing *listing, bool whole)
{
	if (listing->count > MOST_PATHS)
		fprintf(listing->out, "  and %s%zu more, which --report FILE lists\n",
			whole ? "" : "at least ", listing->count - MOST_PATHS);
}

void tell_withheld(FILE *out, const struct options *options, const struct outcome *outcome)
{
	struct listing hidden = { .out = out, .options = options }, read_only = hidden;
	enum interest least = outcome_status(outcome) ? INTEREST_SEARCHED : INTEREST_USUAL;
	bool whole = true;

	hidden.title = "the program asked for hidden paths. To let it see them, add";
	for (; hidden.interest <= least; hidden.interest++)
		whole = notices_each(outcome->notices, NOTICE_HIDDEN, list_hidden, &hidden);
	count_the_rest(&hidden, whole);

	read_only.title = options->own_files_only
				  ? "changes were refused here; --allow PATH permits one"
				  : "--read-only refused changes to";
	whole = notices_each(outcome->notices, NOTICE_READ_ONLY, list_read_only, &read_only);
	count_the_rest(&read_only, whole);
}
