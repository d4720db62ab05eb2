/* The changes that a command's PATH arguments mean. */
#pragma once

#include "launcher/review/changes.h"
#include "launcher/review/touched.h"

/*
 * An array that says for each change whether it is at or below one of the paths, for the caller to
 * free. No paths mean all, and a path with no change is remarked on. A rename is one change, which
 * either end selects, and a renamed directory brings along what changed in it.
 */
bool *select_changes(const struct changes *changes, char *const *arguments, size_t count);

/*
 * The paths at which to reset a jail for such arguments, with both ends of each rename that they
 * select. The caller releases them.
 */
void select_paths(const struct changes *changes, char *const *arguments, size_t count,
		  struct strings *paths);

/* A path of the host's as the jail has it, if it lies in a base, or else as it is. To be freed. */
char *path_into_jail(const struct view *view, const char *path);
