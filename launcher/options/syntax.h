/*
 * The lines of a policy file. A value stands bare, in single quotes, or in double quotes, where \n,
 * \t, \r, \", \\ and \xNN stand for a byte and any other backslash for itself.
 */
#pragma once

struct setting {
	/* Empty, with no value, for a blank line or a comment. */
	const char *key;
	/* As written, with its quotes. NULL if there is no "=" or ":". */
	const char *value;
};

/* Take a line apart, in place. At its start or after a space, # and ; begin a comment. */
struct setting policy_split(char *line);

/* The caller frees `*value`. Records the error. */
int policy_unquote(const char *written, char **value);

/* What to write so that a policy reads back `value`. The caller frees it. */
char *policy_quote(const char *value);
