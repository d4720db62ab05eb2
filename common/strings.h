/* A list that owns its strings. It starts out zeroed, and grows by APPEND. */
#pragma once

#include <stddef.h>

struct strings {
	char **items;
	size_t count;
};

/* Also for AUTO(strings_release). */
void strings_release(struct strings *list);
