/*
 * The options that shape a started jail's mount are fixed by `start`. A run inherits them, and may
 * repeat them, but one that asks for anything else is refused.
 */
#pragma once

#include "launcher/jail/plan.h"

/* Both record the error. */
int shape_record(const struct jail_plan *plan, uint64_t upper_bytes);

/* Check `plan` against the started jail, and give it what it inherits. */
int shape_adopt(struct jail_plan *plan, uint64_t *upper_bytes);
