/*
 * Filling the kernel's cache ahead of a program that reads every file it lists. That spares two
 * round trips for each small file, and moves the server's share to another core.
 *
 * A store overwrites whatever the kernel has, so it must never land behind a write. Every way to
 * change a page first sends the server a request that ends up in prefetch_spare(): a write asks for
 * the file's capabilities, a mapping reads the page, and a truncation sets the size.
 */
#pragma once

#include "unionfuse/core/node.h"

/* Its attributes have gone to the kernel with a listing. */
void prefetch_offer(struct unionfs *fs, struct node *node, const struct stat *attributes);

/* The kernel has had all of this directory's listing. */
void prefetch_after_listing(struct unionfs *fs, struct node *dir);

/* The kernel asks for the file's data. Implies prefetch_spare(). */
void prefetch_after_miss(struct unionfs *fs, struct node *node);

/* No store changes a page of this file from now on. */
void prefetch_spare(struct unionfs *fs, struct node *node);

/* Nor its size. The caller must not keep one of its pages locked. May let go. */
void prefetch_await(struct unionfs *fs, struct node *node);

/* May let go. */
void prefetch_stop(struct unionfs *fs);
