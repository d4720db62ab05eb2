/* A regular file's data. */
#pragma once

#include "unionfuse/core/node.h"

/* Set the size of a file that is in the upper layer. May let go. */
int contents_truncate(struct unionfs *fs, struct node *node, off_t size);
