#include <fcntl.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/commit/commit.h"
#include "launcher/commit/conclude.h"
#include "launcher/commit/detach.h"
#include "launcher/commit/objections.h"
#include "launcher/commit/replay.h"
#include "launcher/commit/vaults.h"
#include "launcher/review/file.h"
#include "launcher/review/moves.h"
#include "launcher/screen.h"

/*
 * The check before an undo. With --force it also amends the journal, so that whatever the host has
 * in the way counts as the commit's: it then leaves the host for the jail, and is not lost.
 */
struct inspection {
	struct journal *journal;
	struct host *host;
	struct objections objections;
	size_t slots;
	/* Paths after the commit that have a step in PHASE_PUT, and those of them that are swapped.
	 */
	struct pathmap put, swapped;
	/* Paths before the commit that it deleted. */
	struct pathmap deleted;
	struct moves moves;
	/* The step whose directory is being listed. */
	size_t listing;
};

static void index_steps(struct inspection *inspection)
{
	const struct journal *journal = inspection->journal;
	AUTO(pathmap_clear) struct pathmap departures = { 0 };

	for (size_t i = 0; i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];
		struct slot_name slot = slot_name(step->slot);

		if (step->slot + 2 > inspection->slots)
			inspection->slots = step->slot + 2;
		if (step->phase == PHASE_PUT)
			pathmap_add(&inspection->put, step->path);
		if (step->kind == STEP_SWAP)
			pathmap_add(&inspection->swapped, step->path);
		else if (step->kind == STEP_TAKE && !step->moves)
			pathmap_add(&inspection->deleted, step->path);
		else if (step->kind == STEP_TAKE)
			pathmap_put(&departures, slot.text, step->path);
		else if (step->moves && pathmap_get(&departures, slot.text))
			moves_add(&inspection->moves, pathmap_get(&departures, slot.text),
				  step->path);
	}
}

static void adopt(struct inspection *inspection, size_t vault, const char *path, const char *why)
{
	struct step step = { STEP_PUT, PHASE_PUT, vault, inspection->slots++, .moves = false };
	struct stat found;

	if (pathmap_get(&inspection->put, path) || host_stat(inspection->host, path, &found) < 0)
		return;
	object(&inspection->objections, OBJECTION_CONFLICT, path, why);
	step.after = stamp_of(&found);
	if (inspection->objections.force) {
		pathmap_add(&inspection->put, path);
		journal_add(inspection->journal, &step, path);
	}
}

static int inspect_entry(void *context, const struct dirent64 *entry)
{
	struct inspection *inspection = context;
	const struct step *step = &inspection->journal->steps[inspection->listing];
	AUTO_FREE char *path = path_join(step->path, entry->d_name);

	adopt(inspection, step->vault, path, "added on the host since the commit");
	return 0;
}

static bool is_as_committed(const struct step *step, const struct stat *found)
{
	if (step->phase == PHASE_CLOSE)
		return found->st_mode == step->after.mode;
	return step->after.ctime ? untouched_since(&step->after, found)
				 : same_version(&step->after, found);
}

static void inspect_result(struct inspection *inspection, size_t index)
{
	struct step *step = &inspection->journal->steps[index];
	struct stat found;
	int rc = host_stat(inspection->host, step->path, &found);

	/* The commit may have closed a directory on the way, which the undo opens first. */
	if (rc == -EACCES)
		return;
	if (!is_as_committed(step, &found)) {
		bool needed = step->moves || step->kind == STEP_REWRITE;
		bool replaced = (found.st_mode & S_IFMT) != (step->after.mode & S_IFMT);

		object(&inspection->objections,
		       needed && replaced ? OBJECTION_IMPASSE : OBJECTION_CONFLICT, step->path,
		       rc < 0 ? "deleted on the host since the commit"
			      : "changed on the host since the commit");
		if (brings_new(step) && rc == 0)
			step->after = stamp_of(&found);
	}
	if (!brings_new(step) || !S_ISDIR(found.st_mode))
		return;

	const char *name;
	int parent = host_parent(inspection->host, step->path, &name);
	AUTO_CLOSE int dir = parent < 0 ? parent : open_beneath(parent, name, O_PATH | O_DIRECTORY);

	inspection->listing = index;
	if (dir >= 0)
		scan_directory(dir, inspect_entry, inspection);
}

/* The place that a deleted or renamed file returns to must be there, and be free. */
static void inspect_vacancy(struct inspection *inspection, const struct step *step)
{
	AUTO_FREE char *old_parent = path_parent(step->path);
	AUTO_FREE char *parent = moves_apply(&inspection->moves, old_parent);
	AUTO_FREE char *path = path_join(parent, path_name(step->path));

	if (pathmap_get(&inspection->deleted, old_parent) ||
	    pathmap_get(&inspection->swapped, parent))
		return;
	if (host_parent(inspection->host, path, &(const char *){ NULL }) == -ENOENT)
		object(&inspection->objections, OBJECTION_IMPASSE, path,
		       "its directory is gone from the host");
	else
		adopt(inspection, step->vault, path, "made again on the host since the commit");
}

static int inspect(struct transaction *transaction, bool force)
{
	struct journal *journal = &transaction->journal;
	struct inspection inspection = { journal, &transaction->host, .objections.force = force };

	index_steps(&inspection);
	/* The journal may grow meanwhile, and move. */
	for (size_t i = 0; i < journal->step_count; i++) {
		if (journal->steps[i].phase == PHASE_TAKE)
			inspect_vacancy(&inspection, &journal->steps[i]);
		else if (journal->steps[i].phase > PHASE_TAKE)
			inspect_result(&inspection, i);
	}
	journal_sort(journal);
	pathmap_clear(&inspection.put);
	pathmap_clear(&inspection.swapped);
	pathmap_clear(&inspection.deleted);
	moves_release(&inspection.moves);
	return objections_conclude(&inspection.objections, "undo");
}

/* A rewrite overwrites what the host has, so the slot must have that first. */
static int save_rewritten(struct transaction *transaction)
{
	const struct journal *journal = &transaction->journal;

	for (size_t i = 0; i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];

		if (step->kind != STEP_REWRITE || !S_ISREG(step->after.mode))
			continue;

		AUTO_FILE(file);
		const char *name;
		struct slot_name slot = slot_name(step->slot);
		int vault = vault_fd(journal, step);
		int dir = host_parent(&transaction->host, step->path, &name);
		int rc = dir < 0 ? dir : file_from_host(&file, dir, name);
		if (rc == 0)
			rc = remove_tree(vault, slot.text) ?: file_create(&file, vault, slot.text);
		if (rc < 0)
			return fail(rc, "cannot save %s", step->path);
	}
	return 0;
}

static int prepare(struct transaction *transaction)
{
	struct journal *journal = &transaction->journal;
	int rc = vaults_fetch(transaction) ?: save_rewritten(transaction);

	if (rc == 0) {
		reattach_old_versions(transaction);
		journal->undoing = true;
		rc = vaults_sync(transaction) ?: journal_write(transaction->dir_fd, journal);
	}
	if (rc == 0)
		return journal_enter(transaction->dir_fd, journal, PHASE_CLOSE);

	AUTO_FREE char *cause = xstrdup(error_message());
	if (archive_commit(transaction) < 0)
		say("%s", error_message());
	return refuse(rc, "%s, so nothing was changed", cause);
}

int undo_commit(const struct stored *jail, bool force)
{
	AUTO_TRANSACTION(transaction);

	if (faccessat(jail->store->dir_fd, STORE_UNDO "/" JOURNAL_FILE, F_OK, 0) < 0)
		return refuse(-ENOENT, "the jail '%s' has no commit to undo", jail->store->name);

	int rc = transaction_open(&transaction, jail)
			 ?: transaction_load(&transaction, STORE_UNDO)
			 ?: vaults_open(&transaction) ?: inspect(&transaction, force);
	if (rc != 0)
		return rc;

	bool in_place = replay_fits(&transaction);
	return conflict_status(transaction_begin(&transaction)
				       ?: prepare(&transaction) ?: conclude_undo(&transaction, in_place));
}
