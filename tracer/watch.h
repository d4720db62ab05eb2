/* --watch: the programs and the addresses that calls name. */
#pragma once

#include "tracer/memory.h"
#include "tracer/syscalls.h"
#include "tracer/tracer.h"

/* The absolute path that an execve or execveat names. The caller frees it. */
char *watch_program(struct memory *memory, const struct call *call);

/* Tallies where a call connects or sends to. */
void watch_addresses(struct memory *memory, const struct call *call, struct tally *addresses);
