/* Numbers in the small text files of /proc and of cgroups. */
#pragma once

#include <stdint.h>

/* The number that follows `key` at the start of a line of `text`, or 0. */
uint64_t figure_in(const char *text, const char *key);

/* The same from a file. The empty key gives the file's first number. */
int read_figure(int dir_fd, const char *path, const char *key, uint64_t *figure);
