/* The `unionjail` program: finds the command, and turns its failure into a message. */
#include <string.h>

#include "common/error.h"
#include "common/nearest.h"
#include "common/scope.h"
#include "common/version.h"
#include "launcher/commands.h"

static int command_help(int argc, char **argv);

static const struct command {
	const char *name, *arguments, *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "run", "[OPTION]... [COMMAND]...", "Run a command, or your shell, in a jail",
	  command_run },
	{ "status", "NAME", "List what a stored jail changed", command_status },
	{ "diff", "NAME [PATH]...", "Show the changes as a patch", command_diff },
	{ "commit", "NAME [PATH]...", "Apply the changes to the host", command_commit },
	{ "undo", "NAME", "Take the last commit back", command_undo },
	{ "reset", "NAME [PATH]...", "Drop changes, and keep the jail", command_reset },
	{ "export", "NAME -o LAYER.tar", "Write the changes as an OCI layer", command_export },
	{ "start", "NAME [OPTION]...", "Keep a jail mounted and its caches warm", command_start },
	{ "stop", "NAME", "Unmount a started jail", command_stop },
	{ "list", "", "List the stored jails", command_list },
	{ "rm", "NAME...", "Remove stored jails", command_rm },
	{ "doctor", "", "Check that this host can run jails", command_doctor },
	{ "help", "[COMMAND]", "Show this, or a command's options", command_help },
};

static void print_usage(FILE *out)
{
	fputs("Usage: unionjail COMMAND [ARGUMENT]...\n"
	      "Run a program on a copy-on-write view of this machine, and review what it did.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-6s %-26s %s\n", commands[i].name, commands[i].arguments,
			commands[i].summary);
	fputs("\n`unionjail run --help` lists the options, and `unionjail --version` the "
	      "version.\n",
	      out);
}

static const char *command_name(const void *context, size_t index)
{
	return ((const struct command *)context)[index].name;
}

static int dispatch(int argc, char **argv)
{
	const char *name = argv[0];

	if (strcmp(name, "--version") == 0 || strcmp(name, "-V") == 0) {
		puts("unionjail " UNIONJAIL_VERSION);
		return 0;
	}
	if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0)
		name = "help";
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (strcmp(name, commands[i].name) == 0)
			return commands[i].run(argc, argv);

	if (name[0] == '-') {
		error_record(0, "unknown option '%s' before the command", name);
		error_hint("Options follow it: unionjail run %s ... See `unionjail --help`.", name);
	} else {
		error_record(0, "unknown command '%s'; did you mean '%s'?", name,
			     nearest_name(name, command_name, commands, ARRAY_SIZE(commands)));
		error_hint("To run a program in a jail: unionjail run %s", name);
	}
	return -EINVAL;
}

static int command_help(int argc, char **argv)
{
	if (argc > 1)
		return dispatch(2, (char *[]){ argv[1], (char[]){ "--help" }, NULL });
	print_usage(stdout);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_usage(stderr);
		return STATUS_OWN_FAILURE;
	}

	int rc = dispatch(argc - 1, argv + 1);
	if (rc >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
		rc = fail(negative_errno(), "cannot write to standard output");
	if (rc >= 0)
		return rc;
	error_print("unionjail", rc);
	return STATUS_OWN_FAILURE;
}
