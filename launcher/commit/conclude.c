#include "launcher/commit/conclude.h"

#include <fcntl.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/pathmap.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/commit/detach.h"
#include "launcher/commit/publish.h"
#include "launcher/commit/replay.h"
#include "launcher/commit/stamps.h"
#include "launcher/commit/vaults.h"
#include "launcher/screen.h"

int abandon_commit(struct transaction *transaction)
{
	return vaults_remove(transaction)
		       ?: stamps_excuse_ctimes(transaction, transaction->jail) ?: transaction_end(transaction);
}

int forget_last_commit(const struct stored *jail)
{
	AUTO_TRANSACTION(last);
	int dir = jail->store->dir_fd;

	if (faccessat(dir, STORE_UNDO, F_OK, 0) < 0)
		return 0;
	/* The journal goes first: with half of its files it would be worse than none. */
	int rc = transaction_open(&last, jail) ?: transaction_load(&last, STORE_UNDO);
	if (rc == 0 && unlinkat(last.dir_fd, JOURNAL_FILE, 0) == 0 && vaults_remove(&last) < 0)
		say("%s", error_message());
	rc = remove_tree(dir, STORE_UNDO);
	return rc < 0 ? fail(rc, "cannot remove %s/" STORE_UNDO, jail->store->path) : 0;
}

int archive_commit(struct transaction *transaction)
{
	const struct store *store = transaction->jail->store;
	int rc = forget_last_commit(transaction->jail);

	if (rc < 0)
		return rc;
	detach_old_versions(transaction);
	vaults_stow(transaction);
	stamps_record_results(transaction);
	/* On a full disk we do without these: the next check is then a little too strict or lax. */
	stamps_excuse_ctimes(transaction, transaction->jail);
	journal_write(transaction->dir_fd, &transaction->journal);

	rc = SYS(renameat(store->dir_fd, STORE_PENDING, store->dir_fd, STORE_UNDO));
	return rc < 0 ? fail(rc, "cannot keep the commit in %s", store->path)
		      : transaction_end(transaction);
}

static int finish_published(struct transaction *transaction)
{
	struct journal *journal = &transaction->journal;
	int rc = 0;

	if (!journal->undoing)
		rc = stored_reset(transaction->jail, journal->resets, journal->reset_count)
			     ?: stamps_follow_commit(transaction);
	return rc ?: journal_enter(transaction->dir_fd, journal, PHASE_DONE)
			     ?: archive_commit(transaction);
}

/* Someone may have edited a new version while it was on the host, between a crash and now. */
static bool holds_edits(const struct journal *journal)
{
	for (size_t i = 0; i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];
		struct stat found;

		if (!brings_new(step) || slot_stat(journal, step, &found) < 0)
			continue;

		AUTO_CLOSE int dir = open_beneath(vault_fd(journal, step),
						  slot_name(step->slot).text, O_PATH | O_DIRECTORY);
		if (!same_version(&step->after, &found) ||
		    (dir >= 0 && directory_has_entries(dir, NULL)))
			return true;
	}
	return false;
}

static int rescue(struct transaction *transaction)
{
	const struct store *store = transaction->jail->store;
	AUTO_FREE char *name = random_name("rescued-");

	vaults_stow(transaction);

	int rc = SYS(renameat(store->dir_fd, STORE_PENDING, store->dir_fd, name));
	if (rc < 0)
		return fail(rc, "cannot keep edited files in %s", store->path);
	say("files that were edited during the commit are kept in %s/%s", store->path, name);
	return stamps_excuse_ctimes(transaction, transaction->jail) ?: transaction_end(transaction);
}

static int roll_back(struct transaction *transaction)
{
	int rc = unpublish(transaction);

	if (rc == 0 && holds_edits(&transaction->journal))
		return rescue(transaction);
	return rc ?: journal_enter(transaction->dir_fd, &transaction->journal, PHASE_STAGE)
			     ?: abandon_commit(transaction);
}

static int finish_reverted(struct transaction *transaction, bool in_place)
{
	const struct stored *jail = transaction->jail;
	AUTO_FREE char *name = xformat("%.50s.undone", jail->store->name);
	AUTO_STORED(other);
	int rc = 0;

	if (!in_place) {
		rc = stored_create_like(&other, name, jail->files.view);
		jail = &other;
	}
	if (rc == 0)
		rc = replay(transaction, jail) ?: stamps_follow_undo(transaction, jail);
	if (rc < 0 && other.store)
		store_remove(other.store);
	if (rc < 0)
		return rc;
	say("the changes that were taken back are in the jail '%s'", jail->store->name);
	/* Removing the vaults moves the ctime of each file that they link to. */
	return journal_enter(transaction->dir_fd, &transaction->journal, PHASE_STAGE)
		       ?: vaults_remove(transaction)
		       ?: stamps_excuse_ctimes(transaction, jail) ?: transaction_end(transaction);
}

/* `rc` is why we turned around, and `back` how the way back went. */
static int after_turning(const struct transaction *transaction, int rc, const char *cause, int back)
{
	if (back == 0)
		return refuse(rc, "%s, so nothing was changed", cause);
	say("%s", cause);
	error_prefix("cannot go back either");
	error_hint("No file is lost: %s/" STORE_PENDING " has the journal.",
		   transaction->jail->store->path);
	error_hint("Clear the way, and the next command goes on from here.");
	return back == -ESTALE ? -EIO : back;
}

int conclude_commit(struct transaction *transaction)
{
	int rc = publish(transaction);
	if (rc == 0)
		return finish_published(transaction);

	AUTO_FREE char *cause = xstrdup(error_message());
	return after_turning(transaction, rc, cause, roll_back(transaction));
}

int conclude_undo(struct transaction *transaction, bool in_place)
{
	int rc = unpublish(transaction);
	if (rc == 0)
		return journal_enter(transaction->dir_fd, &transaction->journal, PHASE_REVERTED)
			       ?: finish_reverted(transaction, in_place);

	AUTO_FREE char *cause = xstrdup(error_message());
	return after_turning(transaction, rc, cause,
			     publish(transaction) ?: finish_published(transaction));
}

static int resume(struct transaction *transaction)
{
	enum phase phase = transaction->journal.phase;
	int rc = phase == PHASE_STAGE ? 0 : vaults_open(transaction);

	if (rc < 0)
		return rc;
	switch (phase) {
	case PHASE_STAGE:
		return abandon_commit(transaction);
	case PHASE_PUBLISHED:
		return finish_published(transaction);
	case PHASE_DONE:
		return archive_commit(transaction);
	case PHASE_REVERTED:
		return finish_reverted(transaction, false);
	default:
		return transaction->journal.undoing ? conclude_undo(transaction, false)
						    : conclude_commit(transaction);
	}
}

int recover_jail(const struct stored *jail)
{
	AUTO_TRANSACTION(transaction);
	const struct journal *journal = &transaction.journal;
	const struct store *store = jail->store;

	transaction.jail = jail;
	if (faccessat(store->dir_fd, STORE_PENDING "/" JOURNAL_FILE, F_OK, 0) < 0 &&
	    errno == ENOENT)
		return transaction_end(&transaction);

	int rc = transaction_open(&transaction, jail)
			 ?: transaction_load(&transaction, STORE_PENDING);
	if (rc == 0)
		rc = resume(&transaction);
	if (rc < 0 && faccessat(store->dir_fd, STORE_PENDING, F_OK, 0) == 0) {
		error_prefix("cannot finish the interrupted work of the jail '%s'", store->name);
		return rc;
	}
	if (rc < 0)
		say("%s", error_message());
	error_clear();

	bool committed = journal->phase == PHASE_DONE;
	say("%s the interrupted %s of the jail '%s'",
	    committed != journal->undoing ? "finished" : "rolled back",
	    journal->undoing ? "undo" : "commit", store->name);
	return 0;
}
