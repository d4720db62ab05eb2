/* The way into the union's namespaces, where init is born. */
#pragma once

#include "launcher/jail/launch.h"
#include "launcher/jail/serving.h"

/*
 * Mount the union, or enter a started jail's, and make init there as a child of the caller. Init
 * waits for MESSAGE_GO on its channel, whose other end is `our_end`. The caller reaps `*helper`.
 * Records the error.
 */
pid_t entry_spawn_init(const struct launch *launch, struct serving *serving, int our_end,
		       pid_t *helper);
