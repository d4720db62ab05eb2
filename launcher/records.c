#include "launcher/records.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "common/alloc.h"
#include "common/escape.h"
#include "common/io.h"
#include "common/scope.h"

void record_write(FILE *out, const char *key, const char *value)
{
	fprintf(out, "%s ", key);
	escape_to(out, value, strlen(value), 0);
	fputc('\n', out);
}

static bool unescape(char *text)
{
	char *to = text;

	for (const char *at = text; *at; to++) {
		size_t length = unescape_one(at, to);

		/* Neither a lone backslash nor \" is ever written. */
		if (length == 1 ? *to == '\\' : length == 2 && *to == '"')
			return false;
		at += length;
	}
	*to = '\0';
	return true;
}

int records_read(int dir_fd, const char *name, record_visitor *visit, void *context)
{
	AUTO_FREE char *text = NULL;
	ssize_t length = read_file_at(dir_fd, name, SIZE_MAX, &text);
	int rc = length < 0 ? (int)length : 0;

	for (char *rest = text; rc == 0 && *rest;) {
		char *value = strsep(&rest, "\n");
		const char *key = strsep(&value, " ");

		rc = rest && value && unescape(value) ? visit(context, key, value) : -EBADMSG;
	}
	return rc;
}

static int write_durably(int dir_fd, const char *name, records_writer *write, const void *context)
{
	AUTO_CLOSE int fd = SYS(
		openat(dir_fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
	if (fd < 0)
		return fd;

	AUTO_FCLOSE FILE *out = fdopen(fd, "w");
	if (!out)
		return negative_errno();
	take_fd(&fd);
	write(out, context);
	return fflush(out) != 0 || ferror(out) ? negative_errno() : SYS(fdatasync(fileno(out)));
}

int records_replace(int dir_fd, const char *name, records_writer *write, const void *context)
{
	AUTO_FREE char *draft = xformat("%s.new", name);
	int rc = write_durably(dir_fd, draft, write, context);

	if (rc == 0)
		rc = SYS(renameat(dir_fd, draft, dir_fd, name));
	if (rc < 0)
		unlinkat(dir_fd, draft, 0);
	return rc;
}
