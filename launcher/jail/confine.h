/* Init's first job: to turn its new namespaces into the jail, and give up all privilege. */
#pragma once

#include "launcher/jail/launch.h"
#include "launcher/jail/network.h"

/* The descriptors of init's MESSAGE_READY. Each may be -1. */
enum {
	READY_TERMINAL_MASTER,
	READY_COUNTERS,
	READY_FD_COUNT = READY_COUNTERS + NETWORK_COUNTERS
};

/*
 * Waits for the supervisor's MESSAGE_GO, and ends with MESSAGE_READY. Puts the jail's private
 * terminal, or -1, in `terminal`. Records the error.
 */
int confine_init(const struct launch *launch, int *terminal);
