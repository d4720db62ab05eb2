#include "launcher/commit/stamps.h"

#include "common/error.h"
#include "common/pathmap.h"
#include "common/scope.h"

static int explained(int rc)
{
	return rc < 0 ? fail(rc, "cannot update the jail's ledger") : 0;
}

int stamps_excuse_ctimes(struct transaction *transaction, const struct stored *jail)
{
	const struct journal *journal = &transaction->journal;
	/* An undo has just written the lines. For a commit they must be what it checked against. */
	bool strict = !journal->undoing;
	int fd = jail->files.ledger_fd;
	struct ledger *ledger;
	int rc = ledger_load(fd, &ledger);

	if (rc < 0)
		return explained(rc);
	for (size_t i = 0; rc == 0 && i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];
		const struct stamp *seen = ledger_find(ledger, step->path);
		struct stat found;

		if (!seen || (strict && !stamp_equal(seen, &step->before)) ||
		    host_stat(&transaction->host, step->path, &found) < 0 ||
		    !same_version(seen, &found) || untouched_since(seen, &found))
			continue;

		struct stamp stamp = stamp_of(&found);
		rc = ledger_revise(fd, step->path, &stamp);
	}
	ledger_free(ledger);
	/* A full disk must not keep a rollback from ending. */
	return rc == -ENOSPC || rc == -EDQUOT ? 0 : explained(rc);
}

static int follow_host(struct transaction *transaction, int ledger_fd, const char *path)
{
	struct stat found;
	bool exists = host_stat(&transaction->host, path, &found) == 0;
	struct stamp stamp = stamp_of(&found);

	return explained(ledger_revise(ledger_fd, path, exists ? &stamp : NULL));
}

int stamps_follow_commit(struct transaction *transaction)
{
	const struct journal *journal = &transaction->journal;
	AUTO(pathmap_clear) struct pathmap resets = { 0 };
	int fd = transaction->jail->files.ledger_fd, rc = 0;

	for (size_t i = 0; i < journal->reset_count; i++)
		pathmap_add(&resets, journal->resets[i]);
	if (pathmap_get(&resets, "/"))
		return 0;
	for (size_t i = 0; rc == 0 && i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];

		if (step->phase < PHASE_TAKE)
			continue;
		rc = pathmap_above(&resets, step->path)
			     ? explained(ledger_revise(fd, step->path, NULL))
			     : follow_host(transaction, fd, step->path);
	}
	return rc;
}

int stamps_follow_undo(struct transaction *transaction, const struct stored *jail)
{
	const struct journal *journal = &transaction->journal;
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];

		if (step->phase >= PHASE_TAKE)
			rc = follow_host(transaction, jail->files.ledger_fd, step->path);
	}
	return rc;
}

void stamps_record_results(struct transaction *transaction)
{
	struct journal *journal = &transaction->journal;

	for (struct step *step = journal->steps; step < journal->steps + journal->step_count;
	     step++) {
		struct stat found;

		if (step->phase != PHASE_PUT ||
		    host_stat(&transaction->host, step->path, &found) < 0)
			continue;
		if (same_version(&step->after, &found) ||
		    (step->kind == STEP_REWRITE && !step->after.ctime))
			step->after = stamp_of(&found);
	}
}
