/* Filling in the tallies of `struct findings`. */
#pragma once

#include "tracer/tracer.h"

/* Counts `text`, keeping a copy of it when it is new. */
void tally_add(struct tally *tally, const char *text);
void tally_release(struct tally *tally);
