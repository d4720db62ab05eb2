/* The command line. Not getopt: it would take the typo "--timeou" for an abbreviation. */
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"
#include "launcher/options/policy.h"
#include "launcher/options/table.h"
#include "launcher/paths/pattern.h"

struct setting {
	const struct option_spec *spec;
	/* NULL when none was given. */
	const char *value;
};

struct line {
	enum options_for command;
	/* The words not yet read, up to a NULL. */
	char **words;
	struct setting *settings;
	size_t count;
};

static void line_release(struct line *line)
{
	free(line->settings);
}

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1] != '\0';
}

static int find_spec(const struct line *line, const char *word, const struct option_spec **spec)
{
	AUTO_FREE char *typed = xstrndup(word, strcspn(word, "="));
	const char *name = typed + strspn(typed, "-");

	*spec = strcmp(word, "-h") == 0	  ? option_find("help")
		: strcmp(word, "-q") == 0 ? option_find("quiet")
		: name == typed + 2	  ? option_find(name)
					  : NULL;
	if (*spec)
		return 0;
	if (strlen(name) > 1)
		error_record(0, "unknown option '%s'; did you mean '--%s'?", typed,
			     option_nearest(name, line->command));
	else
		error_record(0, "unknown option '%s'", typed);
	error_hint("`unionjail %s --help` lists the options.",
		   line->command == OPTIONS_FOR_RUN ? "run" : "start");
	return -EINVAL;
}

static int read_option(struct line *line)
{
	const char *word = *line->words++, *equals = strchr(word, '=');
	struct setting setting = { .value = equals ? equals + 1 : NULL };
	int rc = find_spec(line, word, &setting.spec);

	if (rc < 0)
		return rc;

	/* In "--hide --quiet" the value was forgotten. One that starts so can follow an "=". */
	const struct option_spec *spec = setting.spec;
	if (!equals && spec->value_name && !(spec->traits & VALUE_OPTIONAL) && *line->words &&
	    strncmp(*line->words, "--", 2) != 0)
		setting.value = *line->words++;

	rc = option_check(spec, line->command, setting.value);
	if (rc < 0)
		error_prefix("--%s", spec->name);
	else
		APPEND(line->settings, line->count, setting);
	return rc;
}

/* Options end at the command of `run`, and may stand on either side of the name of `start`. */
static int read_words(struct line *line, struct options *options)
{
	bool ended = false;
	int rc = 0;

	while (rc == 0 && *line->words) {
		const char *word = *line->words;

		if (!ended && strcmp(word, "--") == 0) {
			ended = true;
			line->words++;
		} else if (!ended && is_option(word)) {
			rc = read_option(line);
		} else if (line->command == OPTIONS_FOR_RUN) {
			break;
		} else if (options->name) {
			rc = refuse(-EINVAL, "`start` takes one name, and '%s' is a second", word);
			error_hint("To run a command there: unionjail run --name %s COMMAND",
				   options->name);
		} else {
			options->name = xstrdup(*line->words++);
		}
	}
	options->command = line->words;
	return rc;
}

/* Policies come first, so that the command line overrides them wherever --policy stands. */
static int apply_settings(const struct line *line, struct options *options)
{
	int rc = 0;

	for (size_t i = 0; rc >= 0 && i < line->count; i++)
		if (line->settings[i].spec == option_find("policy"))
			rc = policy_apply(line->settings[i].value, line->command, options);
	for (size_t i = 0; rc >= 0 && i < line->count; i++) {
		const struct option_spec *spec = line->settings[i].spec;

		rc = spec->set ? spec->set(spec, options, line->settings[i].value) : 0;
		if (rc < 0)
			error_prefix("--%s", spec->name);
	}
	return rc;
}

static int settle(enum options_for command, struct options *options)
{
	if (command == OPTIONS_FOR_START && !options->name)
		return refuse(-EINVAL, "`start` needs a name: unionjail start NAME [OPTION]...");
	if (options->name && options->then != THEN_DEFAULT) {
		error_record(0, "--then is for unnamed runs, and --name keeps the changes");
		error_hint("Leave one out. `unionjail commit %s` applies the changes later.",
			   options->name);
		return -EINVAL;
	}
	options->own_files_only |= options->listed_files_only;

	/* Whoever says where or how to write a trace wants one. */
	if (!options->trace && (options->log_file || options->log_format != LOG_TEXT)) {
		options->trace = true;
		return call_rules_add(options->call_rules, CALL_TRACE, "@all");
	}
	return 0;
}

int options_parse(enum options_for command, int argc, char **argv, struct options *options)
{
	AUTO(line_release) struct line line = { .command = command, .words = argv + (argc > 0) };

	*options = (struct options){ .call_rules = call_rules_new() };

	int rc = read_words(&line, options);
	if (rc < 0)
		return rc;
	for (size_t i = 0; i < line.count; i++) {
		if (line.settings[i].spec == option_find("help")) {
			options_print_help(command);
			return 1;
		}
	}
	rc = apply_settings(&line, options);
	return rc < 0 ? rc : settle(command, options);
}

void options_release(struct options *options)
{
	free(options->name);
	free(options->chdir);
	free(options->log_file);
	free(options->learn_file);
	free(options->report_file);
	strings_release(&options->bases);
	strings_release(&options->env);
	strings_release(&options->binds);
	strings_release(&options->tmpfs);
	strings_release(&options->read_only);
	path_rules_release(&(struct path_rules){ options->path_rules, options->path_rule_count });
	call_rules_free(options->call_rules);
	*options = (struct options){ 0 };
}
