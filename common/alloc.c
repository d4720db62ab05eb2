#include "common/alloc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void out_of_memory(void)
{
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	abort();
}

static void *present(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xalloc(size_t size)
{
	return present(calloc(1, size ? size : 1));
}

void *xrealloc(void *memory, size_t count, size_t size)
{
	return present(reallocarray(memory, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return present(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return present(strndup(text, length));
}

char *xformat(const char *format, ...)
{
	char *text;
	va_list args;

	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	return present(length < 0 ? NULL : text);
}

FILE *memory_stream(char **bytes, size_t *length)
{
	return present(open_memstream(bytes, length));
}

void memory_stream_close(FILE *stream)
{
	if (fclose(stream) != 0)
		out_of_memory();
}

void *grow_array(void *array, size_t count, size_t size)
{
	/* The capacity is implied: the least power of two that holds `count`. */
	if (count & (count - 1))
		return array;
	return xrealloc(array, count ? 2 * count : 1, size);
}
