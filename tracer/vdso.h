/* The vDSO answers questions about time inside the process, where no rule sees them. */
#pragma once

#include "tracer/memory.h"

/*
 * At an exec event: takes the vDSO out of the new program's auxiliary vector, so that its C
 * library makes real calls. A program that looks for the mapping can still find it.
 */
void vdso_hide(struct memory *memory, uint64_t stack_pointer);
