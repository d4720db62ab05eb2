/* Text files as editors save them. */
#pragma once

#include <stddef.h>

/*
 * The file's text without a byte order mark, in UTF-8 if the mark said UTF-16, for the caller to
 * free. Its size comes off `*budget`. Records the error, unless that is -EFBIG: over the budget.
 */
int text_load(const char *path, size_t *budget, char **text);
