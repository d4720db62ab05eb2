/* A call's arguments as people read them. Memory that cannot be read shows as its address. */
#pragma once

#include "tracer/pointee.h"

/* Before the call: the arguments up to the first that it fills. Returns how many those are. */
int decode_inputs(const struct decoder *decoder);

/* The arguments from `first` on. */
void decode_rest(const struct decoder *decoder, int first);
