/* Where traced calls go. Lines are written whole, and many at a time where no one can tell. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct log {
	int fd;
	/* The program writes there too, so a line must be out before its task goes on. */
	bool shared;
	bool terminal;
	/* The first failure to write. Later lines are dropped. */
	int error;
	char *buffer;
	size_t used, capacity;
};

/* `fd` is borrowed. */
void log_open(struct log *log, int fd);
void log_release(struct log *log);

/* Adds the end of the line. */
void log_line(struct log *log, const char *text, size_t length);
void log_flush(struct log *log);
