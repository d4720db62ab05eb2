/*
 * libFuzzer target for the command line and the policy parser. An input is the words of a command
 * line and then the text of a policy, with NULs between the words and SEPARATOR before the text.
 */
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "launcher/options.h"
#include "launcher/options/syntax.h"
#include "launcher/options/text.h"
#include "launcher/paths/pattern.h"

#define SEPARATOR "\n---\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int __real_text_load(const char *path, size_t *budget, char **text);
int __wrap_text_load(const char *path, size_t *budget, char **text);

static int policy_fd = -1;

/* The linker sends every policy here, so that no input can have a file of this machine read. */
int __wrap_text_load(const char *path, size_t *budget, char **text)
{
	(void)path;
	return __real_text_load(fd_path(policy_fd).text, budget, text);
}

static void require(bool holds)
{
	if (!holds)
		abort();
}

/* Whatever --learn writes must read back as the same path. */
static void check_round_trip(const char *word)
{
	AUTO_FREE char *pattern = pattern_escape(word), *quoted = policy_quote(pattern);
	AUTO_FREE char *line = xformat("show = %s # comment", quoted), *unquoted = NULL;

	require(!pattern_wild_part(pattern) && !strpbrk(quoted, "\r\n"));
	require(policy_unquote(policy_split(line).value, &unquoted) == 0);

	AUTO_FREE char *path = pattern_unescape(unquoted);
	require(strcmp(path, word) == 0);
}

static void check_parse(enum options_for command, int argc, char **argv)
{
	AUTO(options_release) struct options options;

	error_clear();

	int rc = options_parse(command, argc, argv, &options);
	if (rc == 0)
		rc = options_resolve(&options);
	require(rc >= 0 || error_message()[0]);

	/* The union is promised absolute, normalised patterns. */
	for (size_t i = 0; rc == 0 && i < options.path_rule_count; i++) {
		const char *pattern = options.path_rules[i].pattern;
		AUTO_FREE char *tidy = path_tidy(pattern), *slashed = xformat("%s/", pattern);

		require(strcmp(tidy, pattern) == 0 && !strstr(slashed, "/../"));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *separator = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
	size_t line_size = separator ? (size_t)(separator - data) : 0;
	size_t skipped = separator ? line_size + strlen(SEPARATOR) : 0;
	AUTO_FREE char *line = memcpy(xalloc(line_size + 1), data, line_size);
	AUTO_FREE char **argv = NULL;
	char name[] = "fuzz", policy[] = "--policy=input";
	size_t argc = 0;

	policy_fd = memfd_create("policy", MFD_CLOEXEC);
	require(policy_fd >= 0 && write_all(policy_fd, data + skipped, size - skipped) == 0);

	APPEND(argv, argc, name);
	APPEND(argv, argc, policy);
	for (char *word = line; word < line + line_size; word += strlen(word) + 1) {
		check_round_trip(word);
		APPEND(argv, argc, word);
	}
	APPEND(argv, argc, NULL);

	check_parse(OPTIONS_FOR_RUN, (int)argc - 1, argv);
	check_parse(OPTIONS_FOR_START, (int)argc - 1, argv);
	close_fd(&policy_fd);
	return 0;
}
