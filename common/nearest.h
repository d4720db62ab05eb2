/* "Did you mean": the valid name that is the fewest edits away from a mistyped one. */
#pragma once

#include <stddef.h>

/* The name at `index` among the valid ones, or NULL to leave that one out. */
typedef const char *name_source(const void *context, size_t index);

/* Letter case is ignored, and the first of equals wins. NULL only when there is no name at all. */
const char *nearest_name(const char *typo, name_source *name_at, const void *context, size_t count);

/* The name_source for a `context` that is an array of strings. */
const char *name_in_array(const void *context, size_t index);
