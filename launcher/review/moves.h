/* Where a path is once some directories have been renamed. It starts out zeroed. */
#pragma once

#include "common/pathmap.h"

struct moves {
	struct pathmap sources, targets;
};

/* Both are borrowed. `to` is where the directory is once all of the moves are made. */
void moves_add(struct moves *moves, char *from, char *to);

/* The caller frees it. */
char *moves_apply(const struct moves *moves, const char *path);

void moves_release(struct moves *moves);
