/*
 * Allocation that cannot fail. Without memory a process of ours aborts, which ends its jail:
 * that is the safe outcome, and it spares every caller a path that no test could reach.
 */
#pragma once

#include <stddef.h>
#include <stdio.h>

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

/* Zeroed. */
void *xalloc(size_t size) ALLOCATES;
void *xrealloc(void *memory, size_t count, size_t size) ALLOCATES;
char *xstrdup(const char *text) ALLOCATES;
char *xstrndup(const char *text, size_t length) ALLOCATES;
char *xformat(const char *format, ...) ALLOCATES __attribute__((format(printf, 1, 2)));

/* As open_memstream(3). */
FILE *memory_stream(char **bytes, size_t *length) ALLOCATES;
void memory_stream_close(FILE *stream);

/* Room for one more element in an array that holds `count` and was only ever grown by this. */
void *grow_array(void *array, size_t count, size_t size) ALLOCATES;

/* Append to a (pointer, count) pair that starts out as (NULL, 0), in amortised constant time. */
#define APPEND(array, count, ...)                                                                  \
	do {                                                                                       \
		(array) = grow_array((array), (count), sizeof(*(array)));                          \
		(array)[(count)++] = __VA_ARGS__;                                                  \
	} while (0)
