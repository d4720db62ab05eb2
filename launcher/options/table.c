#include "launcher/options/table.h"

#include <inttypes.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/nearest.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/paths/home.h"

enum {
	MOST_BASES = 128,
};

#define FIELD(name) offsetof(struct options, name)

static void *field(const struct option_spec *spec, struct options *options)
{
	return (char *)options + spec->detail;
}

static int index_of(const char *value, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strcasecmp(value, names[i]) == 0)
			return (int)i;
	return -EINVAL;
}

/* 1 or 0, or a negative errno for any other word. No word at all means yes. */
static int truth_of(const char *value)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };
	int index = value ? index_of(value, words, ARRAY_SIZE(words)) : 1;

	return index < 0 ? index : index % 2;
}

static int choose(const struct option_spec *spec, const char *value, const char *const *names,
		  size_t count)
{
	int index = index_of(value, names, count);

	if (index < 0)
		return refuse(index, "'%s' is not one of %s; did you mean '%s'?", value,
			      spec->value_name, nearest_name(value, name_in_array, names, count));
	return index;
}

static int set_switch(const struct option_spec *spec, struct options *options, const char *value)
{
	int truth = truth_of(value);

	if (truth < 0)
		return refuse(truth, "'%s' is neither yes nor no", value);
	*(bool *)field(spec, options) = truth;
	return 0;
}

static int set_text(const struct option_spec *spec, struct options *options, const char *value)
{
	char **text = field(spec, options);

	free(*text);
	*text = xstrdup(value);
	return 0;
}

static int set_output(const struct option_spec *spec, struct options *options, const char *value)
{
	AUTO_FREE char *path = NULL;
	int rc = expand_tilde(strcmp(value, "-") == 0 ? "/dev/stdout" : value, &path);

	return rc < 0 ? rc : set_text(spec, options, path);
}

static int set_size(const struct option_spec *spec, struct options *options, const char *value)
{
	return parse_size(value, field(spec, options));
}

static int set_duration(const struct option_spec *spec, struct options *options, const char *value)
{
	return parse_duration(value, field(spec, options));
}

static int set_pids(const struct option_spec *spec, struct options *options, const char *value)
{
	uintmax_t count = value[strspn(value, "0123456789")] ? 0 : strtoumax(value, NULL, 10);

	if (count == 0 || count > MOST_PIDS)
		return refuse(-EINVAL, "'%s' is not a whole number from 1 to %d", value, MOST_PIDS);
	*(uint64_t *)field(spec, options) = count;
	return 0;
}

static int set_then(const struct option_spec *spec, struct options *options, const char *value)
{
	static const char *const names[] = { "ask", "discard", "commit" };
	static const enum then meanings[] = { THEN_ASK, THEN_DISCARD, THEN_COMMIT };
	int index = choose(spec, value, names, ARRAY_SIZE(names));

	if (index >= 0)
		options->then = meanings[index];
	return index;
}

static int set_net(const struct option_spec *spec, struct options *options, const char *value)
{
	static const char *const names[] = { [false] = "none", [true] = "host" };
	int index = choose(spec, value, names, ARRAY_SIZE(names));

	if (index >= 0)
		options->host_network = index;
	return index;
}

static int set_log_format(const struct option_spec *spec, struct options *options,
			  const char *value)
{
	static const char *const names[] = { [LOG_TEXT] = "text", [LOG_JSON] = "json" };
	int index = choose(spec, value, names, ARRAY_SIZE(names));

	if (index >= 0)
		options->log_format = (enum log_format)index;
	return index;
}

static int add_text(const struct option_spec *spec, struct options *options, const char *value)
{
	struct strings *list = field(spec, options);

	APPEND(list->items, list->count, xstrdup(value));
	return 0;
}

static int add_env(const struct option_spec *spec, struct options *options, const char *value)
{
	size_t length = strcspn(value, "=");

	if (length == 0 || strcspn(value, " \t") < length)
		return refuse(-EINVAL, "'%s' is neither NAME nor NAME=VALUE", value);
	return add_text(spec, options, value);
}

static int add_base(const struct option_spec *spec, struct options *options, const char *value)
{
	struct strings *bases = &options->bases;
	AUTO_FREE char *typed = NULL;
	int rc = expand_tilde(value, &typed);

	if (rc < 0)
		return rc;

	/* With the slash, anything but a directory is ENOTDIR. */
	AUTO_FREE char *as_directory = xformat("%s/", typed);
	AUTO_FREE char *path = realpath(as_directory, NULL);
	if (!path) {
		rc = fail(negative_errno(), "cannot use %s", typed);
		error_hint(
			"Name a directory that holds a root tree, or leave --base out to use /.");
		return rc;
	}
	/* A policy and the command line may both name it. */
	for (size_t i = 0; i < bases->count; i++)
		if (strcmp(bases->items[i], path) == 0)
			return 0;
	if (bases->count == MOST_BASES)
		return refuse(-E2BIG, "a jail has at most %d layers", MOST_BASES);
	return add_text(spec, options, path);
}

static int add_path_rule(const struct option_spec *spec, struct options *options, const char *value)
{
	APPEND(options->path_rules, options->path_rule_count,
	       (struct path_rule){ (enum path_rule_kind)spec->detail, xstrdup(value) });
	return 0;
}

static int add_call_rule(const struct option_spec *spec, struct options *options, const char *value)
{
	return call_rules_add(options->call_rules, (enum call_rule_kind)spec->detail, value);
}

static int add_trace(const struct option_spec *spec, struct options *options, const char *value)
{
	int truth = truth_of(value);

	if (truth == 0)
		return 0;
	options->trace = true;
	return add_call_rule(spec, options, truth > 0 ? "@all" : value);
}

const struct option_spec option_table[] = {
	{ "name", "NAME", "Keep the changes in a stored jail, made on first use", FOR_RUN, set_text,
	  FIELD(name), "The jail" },
	{ "then", "ask|discard|commit", "What becomes of an unnamed run's changes", FOR_RUN,
	  set_then, 0, NULL },
	{ "in-memory", NULL, "Hold the changes in memory until the jail stops", FOR_START,
	  set_switch, FIELD(in_memory), NULL },
	{ "base", "DIR", "A root tree in place of /; repeat to stack layers", FOR_BOTH, add_base,
	  FIELD(bases), NULL },
	{ "image-layers", NULL, "The bases are unpacked image layers: obey whiteouts", FOR_BOTH,
	  set_switch, FIELD(image_layers), NULL },
	{ "root", NULL, "Look like root without being it", FOR_BOTH, set_switch, FIELD(root),
	  NULL },
	{ "net", "none|host", "Loopback alone (the default), or the host's network", FOR_RUN,
	  set_net, 0, NULL },
	{ "chdir", "DIR", "Start the program there", FOR_RUN, set_text, FIELD(chdir), NULL },
	{ "env", "NAME[=VALUE]", "Pass or set an environment variable", FOR_RUN, add_env,
	  FIELD(env), NULL },
	{ "keep-env", NULL, "Pass the whole environment, secrets and all", FOR_RUN, set_switch,
	  FIELD(keep_env), NULL },

	{ "hide", "GLOB", "Make matching paths absent", FOR_BOTH, add_path_rule, PATH_HIDE,
	  "Files" },
	{ "allow", "PATH", "Exempt it from hiding and from --own-files-only", FOR_BOTH,
	  add_path_rule, PATH_ALLOW, NULL },
	{ "read", "PATH", "Like --allow, but only for reading", FOR_BOTH, add_path_rule, PATH_READ,
	  NULL },
	{ "show", "PATH", "Like --read, but without what a directory holds", FOR_BOTH,
	  add_path_rule, PATH_SHOW, NULL },
	{ "read-only", "PATH", "Changes there fail with EROFS", FOR_BOTH, add_path_rule,
	  PATH_READ_ONLY, NULL },
	{ "own-files-only", NULL, "Show only the system and the command; change neither", FOR_BOTH,
	  set_switch, FIELD(own_files_only), NULL },
	{ "listed-files-only", NULL, "Show only what --allow, --read and --show name", FOR_BOTH,
	  set_switch, FIELD(listed_files_only), NULL },
	{ "bind", "PATH", "Write straight through to the host there", FOR_BOTH, add_text,
	  FIELD(binds), NULL },
	{ "tmpfs", "PATH", "A scratch directory that is no part of the changes", FOR_BOTH, add_text,
	  FIELD(tmpfs), NULL },

	{ "deny", "CALLS[:ERRNO]", "Fail these calls, by default with EPERM", FOR_RUN,
	  add_call_rule, CALL_DENY, "System calls" },
	{ "only", "CALLS", "Fail all other calls with EPERM", FOR_RUN, add_call_rule, CALL_ONLY,
	  NULL },
	{ "kill", "CALLS", "End the jail at these calls", FOR_RUN, add_call_rule, CALL_KILL, NULL },
	{ "fake", "CALLS:VALUE", "Return VALUE without making the call", FOR_RUN, add_call_rule,
	  CALL_FAKE, NULL },
	{ "set-arg", "CALL:N=VALUE", "Rewrite register argument N, counted from 1", FOR_RUN,
	  add_call_rule, CALL_SET_ARG, NULL },
	{ "redirect", "OLD=NEW", "Rewrite a path argument", FOR_RUN, add_call_rule, CALL_REDIRECT,
	  NULL },
	{ "ask", "CALLS", "Stop at these calls and ask on the terminal", FOR_RUN, add_call_rule,
	  CALL_ASK, NULL },

	{ "timeout", "TIME", "By the clock: 1.5, 500ms, 2m", FOR_RUN, set_duration,
	  FIELD(limits.timeout), "Limits on the whole jail" },
	{ "cpu-time", "TIME", "Processor time", FOR_RUN, set_duration, FIELD(limits.cpu_time),
	  NULL },
	{ "memory", "SIZE", "Memory in use: 256M, 2G", FOR_RUN, set_size,
	  FIELD(limits.memory_bytes), NULL },
	{ "pids", "N", "Processes and threads at one time", FOR_RUN, set_pids, FIELD(limits.pids),
	  NULL },
	{ "size", "SIZE", "The changes: 50M, 2G", FOR_BOTH, set_size, FIELD(limits.upper_bytes),
	  NULL },

	{ "watch", NULL, "List programs run, addresses tried and calls refused", FOR_RUN,
	  set_switch, FIELD(watch), "Output" },
	{ "trace", "CALLS", "Print a line for each call, or for these", FOR_RUN | VALUE_OPTIONAL,
	  add_trace, CALL_TRACE, NULL },
	{ "log", "FILE", "Write the trace there, not to standard error", FOR_RUN, set_output,
	  FIELD(log_file), NULL },
	{ "log-format", "text|json", "The form of the trace's lines", FOR_RUN, set_log_format, 0,
	  NULL },
	{ "report", "FILE", "Write the verdict, times and memory as JSON", FOR_RUN, set_output,
	  FIELD(report_file), NULL },
	{ "quiet", NULL, "Print no summary; also -q", FOR_BOTH, set_switch, FIELD(quiet), NULL },
	{ "help", NULL, "Print this; also -h", FOR_BOTH, NULL, 0, NULL },

	{ "policy", "FILE", "Read options from a file, one `option = value` a line", FOR_BOTH, NULL,
	  0, "Policies" },
	{ "learn", "FILE", "Write the tightest policy that this run fits", FOR_RUN, set_output,
	  FIELD(learn_file), NULL },
};

const size_t option_count = ARRAY_SIZE(option_table);

const struct option_spec *option_find(const char *name)
{
	for (size_t i = 0; i < option_count; i++)
		if (strcmp(name, option_table[i].name) == 0)
			return &option_table[i];
	return NULL;
}

static const char *name_for_command(const void *command, size_t index)
{
	const struct option_spec *spec = &option_table[index];

	return spec->traits & 1U << *(const enum options_for *)command ? spec->name : NULL;
}

const char *option_nearest(const char *typo, enum options_for command)
{
	/* "own" is many edits from "own-files-only", and still plain in meaning. */
	for (size_t i = 0; i < option_count && strlen(typo) >= 3; i++) {
		const char *name = name_for_command(&command, i);

		if (name && strncasecmp(name, typo, strlen(typo)) == 0)
			return name;
	}
	return nearest_name(typo, name_for_command, &command, option_count);
}

int option_check(const struct option_spec *spec, enum options_for command, const char *value)
{
	if (!(spec->traits & 1U << command)) {
		bool to_run = command == OPTIONS_FOR_START;

		error_record(0, "not an option of `%s`", to_run ? "start" : "run");
		error_hint("Give it to `unionjail %s`.", to_run ? "run --name NAME" : "start NAME");
		return -EINVAL;
	}
	if (spec->value_name && (value ? !value[0] : !(spec->traits & VALUE_OPTIONAL)))
		return refuse(-EINVAL, "needs a value: %s", spec->value_name);
	return 0;
}
