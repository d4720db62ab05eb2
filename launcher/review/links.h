/* What follows from two names being one file: renames, new hard links, and shared changes. */
#pragma once

#include "launcher/review/compare.h"

/* Turn a deletion and an addition of one file into a rename, and find each change's twin. */
void links_pair(struct sides *sides, struct comparison *comparison);

/*
 * A changed base file has changed under each of its names, touched or not: list the others. With
 * `whole`, do so for every file that is listed under some of its names. Returns how many names
 * were not found.
 */
size_t links_complete(struct sides *sides, struct comparison *comparison, bool whole);
