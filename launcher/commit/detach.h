/*
 * An old version in a vault may be a hard link to a file that is still on the host. That would
 * show in the file's link count, and an edit there would change what we keep. So between a commit
 * and its undo the slot holds a copy, and the step remembers the other name.
 *
 * Both do what they can: a link that stays a link, or a copy that stays a copy, loses no data.
 */
#pragma once

#include "launcher/commit/transaction.h"

/* Writes the journal if it learns a name. */
void detach_old_versions(struct transaction *transaction);

/* Link again to each file that is still as it was. */
void reattach_old_versions(struct transaction *transaction);
