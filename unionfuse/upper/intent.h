/*
 * Two kinds of rename need a second step after the one that publishes them. Each first leaves its
 * intent in the stage, from which the next server finishes what a killed one could not. There is
 * one at a time, and `path` is relative to the layer's root.
 */
#pragma once

#include "unionfuse/upper/upper.h"

/* Should the directory with this inode number arrive at `path`, discard it. */
int intend_discard(struct upper *upper, const char *path, uint64_t upper_ino);

/* Should anything arrive at `path`, the tally counts one name more than it does now. */
int intend_count(struct upper *upper, const char *path, const struct record *tally);

/* Fulfilled, or given up. */
int intent_drop(struct upper *upper);

/* Take back what the stage shows to be unfinished, and finish what an intent calls for. */
int upper_recover(struct upper *upper);
