/*
 * The memory of a jail's processes. Only pages that were touched count, so a program may reserve
 * as much address space as it likes. Init is left out.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "launcher/limits/census.h"

/* Raise `peak` to what is resident now, or to the most that one process ever had, in bytes. */
void footprint_update_peak(const struct census *census, uint64_t *peak);

/*
 * Whether they hold more than `limit` bytes that the kernel could not drop and read again. Raises
 * `most_cached` to the bytes that they hold of the other kind: pages of files.
 */
bool footprint_exceeds(const struct census *census, uint64_t limit, uint64_t *most_cached);
