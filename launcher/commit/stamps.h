/* Keeping the ledger and the journal true to what a transaction did, so that it is no conflict. */
#pragma once

#include "launcher/commit/transaction.h"

/* Our own links and renames move the ctime of files that we leave as they were. */
int stamps_excuse_ctimes(struct transaction *transaction, const struct stored *jail);

/* Where the jail keeps its copy of a committed file, that copy is now of the host's version. */
int stamps_follow_commit(struct transaction *transaction);

/* `jail` has the changes again, and they are changes to what the host has now. */
int stamps_follow_undo(struct transaction *transaction, const struct stored *jail);

/* Complete each step's `after`, for the conflict check of `undo`. Only in memory. */
void stamps_record_results(struct transaction *transaction);
