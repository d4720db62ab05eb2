#include "tracer/log.h"

#include <string.h>
#include <sys/stat.h>
#include <termios.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"

#define BATCH_SIZE (64 * KIB)

void log_open(struct log *log, int fd)
{
	struct stat file;

	*log = (struct log){ .fd = fd, .terminal = isatty(fd) };
	log->shared = log->terminal ||
		      (fstat(fd, &file) == 0 &&
		       (is_open_as(STDERR_FILENO, &file) || is_open_as(STDOUT_FILENO, &file)));
}

void log_release(struct log *log)
{
	free(log->buffer);
}

/* While the jail has a terminal of its own, the real one is raw and adds no carriage return. */
static const char *line_end(const struct log *log)
{
	struct termios modes;
	bool raw = log->terminal && tcgetattr(log->fd, &modes) == 0 && !(modes.c_oflag & OPOST);

	return raw ? "\r\n" : "\n";
}

static void append(struct log *log, const char *text, size_t length)
{
	if (log->used + length > log->capacity) {
		log->capacity = log->used + length + BATCH_SIZE;
		log->buffer = xrealloc(log->buffer, log->capacity, 1);
	}
	memcpy(log->buffer + log->used, text, length);
	log->used += length;
}

void log_line(struct log *log, const char *text, size_t length)
{
	const char *end = line_end(log);

	append(log, text, length);
	append(log, end, strlen(end));
	if (log->shared || log->used >= BATCH_SIZE)
		log_flush(log);
}

void log_flush(struct log *log)
{
	if (!log->error)
		log->error = write_all(log->fd, log->buffer, log->used);
	log->used = 0;
}
