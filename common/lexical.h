/* Paths resolved by their text alone, for when the tree that they name is not ours to look at. */
#pragma once

/*
 * `path` as seen from the absolute directory `start`, normalised. ".." takes the last name off,
 * whether or not that is a symbolic link. The caller frees the result.
 */
char *lexical_path(const char *start, const char *path);
