#include "launcher/report/report.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "launcher/report/tell.h"

/* Standard output or error, if that is where `file` leads; or else -1. */
static int standard_stream(const struct stat *file)
{
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (is_open_as(fd, file))
			return fd;
	return -1;
}

/* Not a pipe, a device or the program's own output. */
static bool is_own_file(const struct stat *file)
{
	return S_ISREG(file->st_mode) && standard_stream(file) < 0;
}

static int open_output(const char *path)
{
	struct stat file;
	int stream = stat(path, &file) == 0 ? standard_stream(&file) : -1;

	/* Opened anew, /dev/stderr would have an offset of its own and overwrite the program. */
	int fd = SYS(stream >= 0 ? fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
				 : open(path, O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC, 0666));
	return fd < 0 ? fail(fd, "cannot write %s", path) : fd;
}

/* Under --bind the program can reach the file, and what it left must not pass for our word. */
static int replace_contents(int fd, const char *path, const char *text, size_t length)
{
	struct stat opened, named;
	int rc = SYS(fstat(fd, &opened));

	if (rc == 0 && is_own_file(&opened)) {
		if (stat(path, &named) < 0 || !same_file(&opened, &named))
			return refuse(-ESTALE, "%s was removed or replaced during the run", path);
		rc = SYS(ftruncate(fd, 0)) ?: (int)SYS(lseek(fd, 0, SEEK_SET));
	}
	if (rc == 0)
		rc = write_all(fd, text, length);
	return rc < 0 ? fail(rc, "cannot write %s", path) : 0;
}

/* Should the run fail, an earlier policy stands. An empty one would allow everything. */
static int open_policy(const char *path, int *fd)
{
	static const char closed[] = "# The run that was to be learned from did not finish.\n"
				     "listed-files-only = yes\n";
	struct stat file;

	*fd = open_output(path);
	if (*fd < 0)
		return *fd;
	if (fstat(*fd, &file) == 0 && is_own_file(&file) && file.st_size == 0)
		return replace_contents(*fd, path, closed, strlen(closed));
	return 0;
}

int report_open(const struct options *options, struct report_files *files)
{
	*files = (struct report_files){ -1, -1 };

	int rc = options->learn_file ? open_policy(options->learn_file, &files->learn) : 0;
	if (rc < 0)
		return rc;
	if (!options->report_file)
		return 0;

	/* Emptied now: should we fail, an earlier run's verdict must not pass for this one's. */
	files->report = open_output(options->report_file);
	if (files->report < 0)
		return files->report;
	return replace_contents(files->report, options->report_file, "", 0);
}

void report_close(struct report_files *files)
{
	close_fd(&files->report);
	close_fd(&files->learn);
}

bool report_wants_changes(const struct options *options)
{
	return !options->quiet || options->report_file;
}

typedef int teller(FILE *out, const struct options *options, const struct outcome *outcome);

static int write_file(int fd, const char *path, teller *tell, const struct options *options,
		      const struct outcome *outcome)
{
	AUTO_FREE char *text = NULL;
	size_t length = 0;

	if (!path)
		return 0;

	FILE *out = memory_stream(&text, &length);
	int rc = tell(out, options, outcome);

	memory_stream_close(out);
	return rc < 0 ? rc : replace_contents(fd, path, text, length);
}

int report_outcome(const struct options *options, const struct report_files *files,
		   const struct outcome *outcome)
{
	if (!options->quiet)
		tell_summary(stderr, options, outcome);

	int rc = write_file(files->report, options->report_file, tell_json, options, outcome);
	/* A program that made no call was never started. */
	if (rc == 0 && outcome->notices && outcome->findings && outcome->findings->used.count > 0)
		rc = write_file(files->learn, options->learn_file, tell_policy, options, outcome);
	return rc;
}
