#include "common/alloc.h"
#include "common/scope.h"
#include "launcher/options/table.h"

static const struct {
	const char *before, *after;
} texts[] = {
	[OPTIONS_FOR_RUN] = {
		"Usage: unionjail run [OPTION]... [--] [COMMAND [ARG]...]\n"
		"Run COMMAND, or your shell, on a copy-on-write view of this machine: its writes\n"
		"never reach the host, and it has no network and none of your credentials.\n",
		"\nCALLS is a list of system calls and groups: unlink,rmdir or @net, @file, @all.\n"
		"Exit status: the program's; 128+N for signal N; 124 for a time limit; 125 when\n"
		"unionjail fails; 126 if COMMAND cannot be executed; 127 if it is not found.\n",
	},
	[OPTIONS_FOR_START] = {
		"Usage: unionjail start NAME [OPTION]...\n"
		"Keep a stored jail mounted, so that `unionjail run --name NAME` finds it warm.\n",
		"\n`unionjail reset NAME` drops its changes, and `unionjail stop NAME` unmounts it.\n",
	},
};

static void print_option(const struct option_spec *spec)
{
	bool optional = spec->traits & VALUE_OPTIONAL;
	AUTO_FREE char *usage = !spec->value_name ? xstrdup(spec->name)
				: optional	  ? xformat("%s[=%s]", spec->name, spec->value_name)
						  : xformat("%s %s", spec->name, spec->value_name);

	printf("  --%-23s %s\n", usage, spec->summary);
}

void options_print_help(enum options_for command)
{
	const char *heading = NULL;

	fputs(texts[command].before, stdout);
	for (size_t i = 0; i < option_count; i++) {
		const struct option_spec *spec = &option_table[i];

		heading = spec->heading ?: heading;
		if (!(spec->traits & 1U << command))
			continue;
		if (heading)
			printf("\n%s:\n", take_pointer(&heading));
		print_option(spec);
	}
	fputs(texts[command].after, stdout);
}
