/* After an undo, the changes that it took off the host go back into a jail. */
#pragma once

#include "launcher/commit/transaction.h"

/* Before the undo: whether its own jail can take them, with no change of its own in the way. */
bool replay_fits(const struct transaction *transaction);

/* Take the journal's steps in `jail`, which is not started. Records the error. */
int replay(struct transaction *transaction, const struct stored *jail);
