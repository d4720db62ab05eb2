/* The changes that a command's PATH arguments mean. */
#pragma once

#include "launcher/review/changes.h"

/*
 * An array that says for each change whether it is at or below one of the paths, or NULL with the
 * error recorded if a path has no change. No paths mean all. A rename is one change, which either
 * end selects, and a renamed directory brings along what changed in it. The caller frees the array.
 */
bool *select_changes(const struct changes *changes, char *const *arguments, size_t count);
