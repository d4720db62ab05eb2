/*
 * Values in a policy file. One stands bare, in single quotes, or in double quotes, where \n, \t,
 * \r, \", \\ and \xNN stand for a byte and any other backslash for itself.
 */
#pragma once

/* The caller frees `*value`. Records the error. */
int policy_unquote(const char *written, char **value);

/* What to write so that a policy reads back `value`. The caller frees it. */
char *policy_quote(const char *value);
