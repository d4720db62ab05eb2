/*
 * A jailed program's text stays text. Printable UTF-8 passes; control characters (C0, DEL, C1),
 * invalid UTF-8, and marks that reorder or break a line become C escapes: \n, \t, \r or \xNN.
 * A backslash is doubled, so the result names its input exactly.
 */
#pragma once

#include <stddef.h>
#include <stdio.h>

enum escape_flags {
	/* For text that the caller puts between double quotes. */
	ESCAPE_QUOTES = 1,
	/* For the body of a file: tabs, newlines and backslashes pass. */
	ESCAPE_KEEP_LAYOUT = 2,
	/* For the inside of a JSON string. A byte that is not UTF-8 reads back as \xNN. */
	ESCAPE_JSON = 4,
};

void escape_to(FILE *out, const void *bytes, size_t length, unsigned flags);

/* The caller frees the result. */
char *escape(const char *text);
char *escape_with(const char *text, unsigned flags);

/* One word that a POSIX shell (with $'...') reads back as `text`, for commands we suggest. */
char *escape_shell_word(const char *text);

/*
 * The way back: read the spelling of one byte, and return its length. A backslash that starts no
 * escape stands for itself.
 */
size_t unescape_one(const char *at, char *byte);
