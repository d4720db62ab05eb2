/* Paths as text. Unless a function says otherwise, they are absolute and normalised. */
#pragma once

#include <stdbool.h>

/* The root is its own parent. The caller frees it. */
char *path_parent(const char *path);

/* Replace an allocated path with its parent. */
void path_climb(char **path);

/* The last component, within `path`. Empty for the root. */
const char *path_name(const char *path);

/* Whether `path` is `ancestor` or lies below it. */
bool path_within(const char *path, const char *ancestor);

/* "DIR/NAME", with one slash between them. The caller frees it. */
char *path_join(const char *dir, const char *name);

/* What follows `ancestor` in `path`, with no slash in front. `path` must be within it. */
const char *path_below(const char *path, const char *ancestor);

/* Like strcmp, but a directory is followed at once by all that lies below it. */
int path_order(const char *a, const char *b);

/*
 * Any `path` as seen from the directory `start`, normalised. ".." takes the last name off, whether
 * or not that is a symbolic link. The caller frees the result.
 */
char *path_from(const char *start, const char *path);

/* Any path, made absolute and normalised by its text alone. The caller frees it. */
char *path_absolute(const char *path);

/* The same, with the links followed in as much of it as exists. */
char *path_real(const char *path);

/* As mkdir -p -m 0700, for each directory that it makes. */
int make_private_path(const char *path);

/* `prefix` and 16 random hexadecimal digits. The caller frees it. */
char *random_name(const char *prefix);
