#include <fcntl.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/arguments.h"
#include "launcher/commands.h"
#include "launcher/recover.h"
#include "launcher/review/layer.h"

static const struct syntax syntax = {
	"NAME -o LAYER.tar",
	"Write a jail's changes as an OCI image layer. Every time in it is $SOURCE_DATE_EPOCH, or "
	"0.",
	1,
	1,
	{ { "output", 'o', "FILE", "Where to write it; - is standard output" } },
};

static int source_date(time_t *time)
{
	const char *text = getenv("SOURCE_DATE_EPOCH") ?: "";
	char *end;

	*time = strtol(text, &end, 10);
	if (*end || *time < 0)
		return refuse(-EINVAL, "SOURCE_DATE_EPOCH is '%s', not a number of seconds", text);
	return 0;
}

/* A regular file appears whole or not at all, and an older one survives a failure. */
static ssize_t export_to_file(const struct jail_files *files, const char *output, time_t time)
{
	struct stat found;
	bool is_stream = stat(output, &found) == 0 && !S_ISREG(found.st_mode);
	AUTO_FREE char *path = is_stream ? xstrdup(output) : path_real(output);
	AUTO_FREE char *dir = is_stream ? NULL : path_parent(path), *name = random_name(".export-");
	AUTO_FREE char *draft = is_stream ? NULL : xformat("%s/%s", dir, name);
	AUTO_CLOSE int fd = SYS(
		open(draft ?: path, O_WRONLY | O_CLOEXEC | (draft ? O_CREAT | O_EXCL : 0), 0666));
	if (fd < 0)
		return fail(fd, "cannot write %s", output);

	ssize_t left_out = layer_write(fd, files, time);
	if (draft && left_out >= 0 && (close(take_fd(&fd)) < 0 || rename(draft, path) < 0))
		left_out = fail(negative_errno(), "cannot write %s", output);
	if (draft && left_out < 0)
		unlink(draft);
	return left_out;
}

int command_export(int argc, char **argv)
{
	AUTO_STORED(jail);
	struct arguments arguments;
	int rc = syntax_parse(&syntax, argc, argv, &arguments);
	const char *output = arguments.flags[0];
	time_t time;

	if (rc != 0)
		return rc < 0 ? rc : 0;

	bool to_stdout = output && strcmp(output, "-") == 0;
	if (!output || !output[0] || (to_stdout && isatty(STDOUT_FILENO)))
		return refuse(-EINVAL, "export needs a file to write: -o LAYER.tar");
	rc = source_date(&time) ?: recover_and_open(&jail, arguments.operands[0], STORE_SHARED);
	if (rc != 0)
		return rc;

	ssize_t left_out = to_stdout ? layer_write(STDOUT_FILENO, &jail.files, time)
				     : export_to_file(&jail.files, output, time);
	return left_out > 0 ? STATUS_PARTIAL : (int)left_out;
}
