/* Comparing the touched names with the base, one name at a time. links.h then relates the files. */
#pragma once

#include "launcher/review/change.h"
#include "launcher/review/touched.h"

struct change_array {
	struct change *items;
	size_t count;
};

struct comparison {
	struct change_array changed;
	/* Touched files that are the base's own still, unaltered. Their kind means nothing. */
	struct change_array unchanged;
};

/* Records the error. The caller releases both arrays of the zeroed `result` in any case. */
int compare_with_base(struct sides *sides, const struct touched_tree *tree,
		      struct comparison *result);

/* Whether the jail's file at `path` has the contents and attributes of the base's at `base_path`.
 */
bool compare_files(struct sides *sides, const char *path, const char *base_path);

/* Appends a copy of `change` that owns copies of these paths. */
void change_append(struct change_array *array, const struct change *change, const char *path,
		   const char *base_path, const char *place);
void change_release(struct change *change);
void change_array_release(struct change_array *array);
