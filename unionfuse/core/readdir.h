#pragma once

#include "unionfuse/core/node.h"

/* 0, or -ENOTEMPTY. May let go. */
int check_empty(struct unionfs *fs, struct node *dir);
