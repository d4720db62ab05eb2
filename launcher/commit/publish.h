/*
 * Taking a journal's steps on the host, or taking them back, from the phase that it is in. Either
 * may be stopped at any point, and followed by either. Both record the error.
 */
#pragma once

#include "launcher/commit/transaction.h"

/* Ends in PHASE_PUBLISHED. -ESTALE when the host changed a file after it was checked. */
int publish(struct transaction *transaction);

/* Ends in PHASE_OPEN, with the host as it was and the new versions in their slots. */
int unpublish(struct transaction *transaction);
