/* Driving a transaction to its end from whatever phase it is in. Each records the error. */
#pragma once

#include "launcher/commit/transaction.h"

/* Publish and keep the old versions for undo. If the host refuses a step, take all back. */
int conclude_commit(struct transaction *transaction);

/*
 * Take the steps back and return the changes to the jail, or without `in_place` to a new one. If
 * the host refuses a step, the commit stands.
 */
int conclude_undo(struct transaction *transaction, bool in_place);

/* For a commit that has not left PHASE_STAGE. */
int abandon_commit(struct transaction *transaction);

/* For one in PHASE_DONE: it becomes the one that `undo` takes back. */
int archive_commit(struct transaction *transaction);

/* Remove what the jail's last commit left for `undo`, wherever it is. */
int forget_last_commit(const struct stored *jail);

/* Conclude the transaction that a crash left in a jail, if there is one, and say so. */
int recover_jail(const struct stored *jail);
