/*
 * Error context. Functions return a negative errno; the one that knows the operation and the
 * object also records a message, and the entry point prints it:
 *
 *	unionjail: cannot open /dev/fuse: Permission denied
 *	  In a container, pass --device /dev/fuse.
 *
 * The record is per thread. Messages are escaped as they are printed, so they may quote any name.
 */
#pragma once

#include <stddef.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

void error_record(int cause, const char *format, ...) PRINTF_LIKE(2);

/* Record "MESSAGE: strerror" in place of any earlier message, and yield the negative errno `rc`. */
#define fail(rc, ...)                                                                              \
	({                                                                                         \
		int rc_ = (rc);                                                                    \
		error_record(-rc_, __VA_ARGS__);                                                   \
		rc_;                                                                               \
	})

/* The same for a message that is the whole cause: no strerror follows it. */
#define refuse(rc, ...) (error_record(0, __VA_ARGS__), (rc))

/* Add a line that gives the way out. */
void error_hint(const char *format, ...) PRINTF_LIKE(1);

/* Put "CONTEXT: " before the recorded message. */
void error_prefix(const char *format, ...) PRINTF_LIKE(1);

/* The recorded message, unescaped; empty when there is none. */
const char *error_message(void);
void error_clear(void);

enum {
	ERROR_LINE_SIZE = 1024,
	ERROR_MAX_HINTS = 3
};

struct error_text {
	char message[ERROR_LINE_SIZE];
	char hints[ERROR_MAX_HINTS][ERROR_LINE_SIZE / 2];
	size_t hint_count;
};

/* Carry the record to another thread or process of ours. */
void error_save(struct error_text *text);
void error_restore(const struct error_text *text);

/* Print the record on standard error, or strerror(-rc) when there is none, and clear it. */
void error_print(const char *program, int rc);
