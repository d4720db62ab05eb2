#include "launcher/options/policy.h"

#include <ctype.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/options/syntax.h"
#include "launcher/options/table.h"
#include "launcher/options/text.h"
#include "launcher/paths/home.h"

/* For a policy and all that it includes. */
#define MOST_BYTES (16 * MIB)
enum {
	MOST_FILES = 16,
	LONGEST_LINE = 64 * 1024
};

struct load {
	enum options_for command;
	struct options *options;
	size_t bytes_left, files_left;
};

struct policy {
	struct load *load;
	const char *path;
};

static int apply_file(struct load *load, const char *typed);

/* "--Read_Only" is "read-only". */
static int find_spec(const struct load *load, const char *key, const struct option_spec **spec)
{
	AUTO_FREE char *name = xstrdup(key + strspn(key, "-"));

	for (char *at = name; *at; at++)
		*at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
	*spec = option_find(name);
	if (*spec && *spec != option_find("help"))
		return 0;

	name[strcspn(name, " \t")] = '\0';
	error_record(0, "unknown option '%.80s'; did you mean '%s'?", key,
		     option_nearest(name, load->command));
	error_hint("Each line is `option = value`, with the options of `unionjail run --help`.");
	return -EINVAL;
}

/* An included policy is found from the one that names it, so that the two can move together. */
static int include(const struct policy *policy, const char *path)
{
	const char *slash = path[0] == '/' || path[0] == '~' ? NULL : strrchr(policy->path, '/');
	int length = slash ? (int)(slash + 1 - policy->path) : 0;
	AUTO_FREE char *whole = xformat("%.*s%s", length, policy->path, path);

	return apply_file(policy->load, whole);
}

static int apply_setting(const struct policy *policy, const char *key, const char *written)
{
	const struct load *load = policy->load;
	const struct option_spec *spec;
	AUTO_FREE char *value = NULL;
	int rc = find_spec(load, key, &spec);

	if (rc < 0)
		return rc;
	if (written)
		rc = policy_unquote(written, &value);
	if (rc == 0)
		rc = option_check(spec, load->command, value);
	if (rc == 0 && !spec->set && value)
		return include(policy, value);
	if (rc == 0 && spec->set)
		rc = spec->set(spec, load->options, value);
	if (rc < 0)
		error_prefix("%s", spec->name);
	return rc;
}

static int apply_line(const struct policy *policy, char *line)
{
	if (strlen(line) > LONGEST_LINE)
		return refuse(-E2BIG, "the line is longer than %d bytes", LONGEST_LINE);

	struct setting setting = policy_split(line);
	if (setting.key[0] == '[')
		return refuse(-EINVAL, "a policy has no [sections]; a comment starts with #");
	if (!setting.key[0] && !setting.value)
		return 0;
	return apply_setting(policy, setting.key, setting.value);
}

/* A line ends with LF, CRLF or CR. */
static char *next_line(char **rest)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");

	*rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
	*end = '\0';
	return line;
}

static int apply_file(struct load *load, const char *typed)
{
	AUTO_FREE char *path = NULL, *text = NULL;

	if (load->files_left == 0)
		return refuse(-ELOOP, "more than %d policies; does one include itself?",
			      MOST_FILES);
	load->files_left--;

	int rc = expand_tilde(typed, &path);
	if (rc == 0)
		rc = text_load(path, &load->bytes_left, &text);
	if (rc == -EFBIG)
		return refuse(rc, "%s: a policy is limited to %s", path,
			      format_size(MOST_BYTES).text);
	if (rc != 0)
		return rc;

	char *rest = text;
	for (int number = 1; rc >= 0 && *rest; number++) {
		rc = apply_line(&(struct policy){ load, path }, next_line(&rest));
		if (rc < 0)
			error_prefix("%s:%d", path, number);
	}
	return rc < 0 ? rc : 0;
}

int policy_apply(const char *path, enum options_for command, struct options *options)
{
	return apply_file(&(struct load){ command, options, MOST_BYTES, MOST_FILES }, path);
}
