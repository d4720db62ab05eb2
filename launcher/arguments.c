#include "launcher/arguments.h"

#include <getopt.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"

enum {
	/* getopt's code for the long name of flag 0. */
	FIRST_CODE = 256
};

static int print_help(const struct syntax *syntax, const char *command)
{
	printf("Usage: unionjail %s %s\n\n%s\n\n", command, syntax->operands, syntax->purpose);
	for (const struct flag *flag = syntax->flags; flag < syntax->flags + MAX_FLAGS; flag++) {
		if (!flag->help)
			break;

		char letter[] = { '-', flag->letter, flag->name ? ',' : ' ', '\0' };
		AUTO_FREE char *spelling =
			xformat("%3s %s%s %s", flag->letter ? letter : "", flag->name ? "--" : "",
				flag->name ?: "", flag->value ?: "");
		printf("  %-20s%s\n", spelling, flag->help);
	}
	printf("  %-20s%s\n", "-h, --help", "Show this help");
	return 1;
}

static int misused(const struct syntax *syntax, const char *command)
{
	error_hint("Usage: unionjail %s %s", command, syntax->operands);
	return -EINVAL;
}

static int reject_option(const struct syntax *syntax, char **argv, int code)
{
	char letter[] = { '-', (char)optopt, '\0' };
	const char *word = optopt > 0 && optopt < FIRST_CODE ? letter : argv[optind - 1];

	if (code == ':')
		error_record(0, "the option '%s' needs a value", word);
	else
		error_record(0, "%s has no option '%s'", argv[0], word);
	return misused(syntax, argv[0]);
}

static int parse_flags(const struct syntax *syntax, int argc, char **argv, struct arguments *result)
{
	struct option names[MAX_FLAGS + 2] = { { "help", no_argument, NULL, 'h' } };
	char letters[2 * MAX_FLAGS + 3] = ":h";
	size_t name_count = 1, letter_count = strlen(letters);

	for (int i = 0; i < MAX_FLAGS; i++) {
		const struct flag *flag = &syntax->flags[i];

		if (flag->name)
			names[name_count++] =
				(struct option){ flag->name, !!flag->value, NULL, FIRST_CODE + i };
		if (flag->letter)
			letters[letter_count++] = flag->letter;
		if (flag->letter && flag->value)
			letters[letter_count++] = ':';
	}
	for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
		if (code == 'h')
			return print_help(syntax, argv[0]);
		if (code == ':' || code == '?')
			return reject_option(syntax, argv, code);
		for (int i = 0; i < MAX_FLAGS; i++)
			if (code == FIRST_CODE + i || code == syntax->flags[i].letter)
				result->flags[i] = syntax->flags[i].value ? optarg : "";
	}
	return 0;
}

int syntax_parse(const struct syntax *syntax, int argc, char **argv, struct arguments *result)
{
	*result = (struct arguments){ 0 };
	optind = 0;

	int rc = parse_flags(syntax, argc, argv, result);
	if (rc != 0)
		return rc;
	result->operands = argv + optind;
	result->count = (size_t)(argc - optind);
	if (result->count < syntax->min_operands)
		error_record(0, "%s needs the name of a jail", argv[0]);
	else if (result->count > syntax->max_operands)
		error_record(0, "%s does not expect '%s'", argv[0],
			     result->operands[syntax->max_operands]);
	else
		return 0;
	return misused(syntax, argv[0]);
}
