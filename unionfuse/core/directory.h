/* A merged directory as a whole: its listing, and its count of subdirectories. */
#pragma once

#include "unionfuse/core/listing.h"
#include "unionfuse/core/node.h"

/* A new listing. May let go. */
int directory_list(struct unionfs *fs, struct node *dir, struct listing **result);

/* Its link count, or 1, which tools read as "unknown". May let go. */
nlink_t directory_links(struct unionfs *fs, struct node *dir);

/* Keep the above true. `type` is the DT_ value of what `name` leads to. */
void directory_gained(struct node *dir, unsigned type);
void directory_lost(struct node *dir, unsigned type);
/* Anything in it may have changed. */
void directory_reread(struct node *dir);
