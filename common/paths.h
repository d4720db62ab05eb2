/* Paths as text. Unless a function says otherwise, they are absolute and normalised. */
#pragma once

/* The root is its own parent. The caller frees it. */
char *path_parent(const char *path);

/* Replace an allocated path with its parent. */
void path_climb(char **path);

/* The last component, within `path`. Empty for the root. */
const char *path_name(const char *path);

/* What follows `ancestor` in `path`, with no slash in front. `path` must be within it. */
const char *path_below(const char *path, const char *ancestor);

/* Like strcmp, but a directory is followed at once by all that lies below it. */
int path_order(const char *a, const char *b);

/* Any path, made absolute and normalised by its text alone. The caller frees it. */
char *path_absolute(const char *path);

/* The same, with the links followed in as much of it as exists. */
char *path_real(const char *path);

/* As mkdir -p -m 0700, for each directory that it makes. */
int make_private_path(const char *path);

/* `prefix` and 16 random hexadecimal digits. The caller frees it. */
char *random_name(const char *prefix);
