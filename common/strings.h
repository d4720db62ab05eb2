/* Strings, and lists of them. */
#pragma once

#include <stddef.h>

/* It owns its strings, starts out zeroed, and grows by APPEND. */
struct strings {
	char **items;
	size_t count;
};

/* Also for AUTO(strings_release). */
void strings_release(struct strings *list);

/* Without the spaces around it, in place. */
char *trim(char *text);
