#include "tracer/log.h"

#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "common/units.h"

#define BATCH_SIZE (64 * KIB)

static bool same_file(int fd, int other_fd)
{
	struct stat file, other;

	return fstat(fd, &file) == 0 && fstat(other_fd, &other) == 0 &&
	       file.st_dev == other.st_dev && file.st_ino == other.st_ino;
}

void log_open(struct log *log, int fd)
{
	*log = (struct log){ .fd = fd, .terminal = isatty(fd) };
	log->shared = log->terminal || same_file(fd, STDERR_FILENO) || same_file(fd, STDOUT_FILENO);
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
	for (size_t done = 0; done < log->used && !log->error;) {
		ssize_t rc = SYS(write(log->fd, log->buffer + done, log->used - done));

		if (rc >= 0)
			done += (size_t)rc;
		/* A program that shares the descriptor may have made it non-blocking. */
		if (rc == -EAGAIN)
			rc = SYS(poll(&(struct pollfd){ .fd = log->fd, .events = POLLOUT }, 1, -1));
		if (rc < 0 && rc != -EINTR)
			log->error = (int)rc;
	}
	log->used = 0;
}
