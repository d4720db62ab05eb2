/* A journal at work: a commit or an undo of one jail, which is open for exclusive access. */
#pragma once

#include "launcher/commit/journal.h"
#include "launcher/review/host.h"
#include "launcher/review/stored.h"

/* In a jail's directory: the journal and the vaults of its last commit. */
#define STORE_UNDO "undo"

struct transaction {
	const struct stored *jail;
	struct journal journal;
	/* The directory of the journal: STORE_PENDING, or STORE_UNDO. */
	int dir_fd;
	/* The base. We own its root. */
	struct host host;
	/* Held while we work, so that no other command takes us for a crash. */
	int flag_fd;
};

#define AUTO_TRANSACTION(name)                                                                     \
	AUTO(transaction_close)                                                                    \
	struct transaction name = { .dir_fd = -1, .flag_fd = -1, .host = { .root_fd = -1 } }

/* All record the error. This one opens the base, and refuses one that cannot be committed to. */
int transaction_open(struct transaction *transaction, const struct stored *jail);
int check_committable(const struct view *view);

/* Read the journal in STORE_PENDING or STORE_UNDO. -ENOENT if there is none. */
int transaction_load(struct transaction *transaction, const char *directory);

/*
 * From here until transaction_end(), a crash leaves work for the next command. A loaded journal
 * becomes the pending one, and any other is written as that.
 */
int transaction_begin(struct transaction *transaction);
int transaction_end(struct transaction *transaction);

void transaction_close(struct transaction *transaction);

/* Visit the name of each jail whose transaction began and did not end, and is not at work. */
void transaction_each_abandoned(void (*visit)(const char *name));
