/*
 * The journal of a commit: all that it does to the host, as steps that can each be taken back.
 *
 * Nothing is ever deleted or written over. New versions wait in numbered slots of a vault, which
 * is a private directory on the target's filesystem, and the steps rename them into place and the
 * old versions out of it. So whether a step is done can be read from its slot, and the journal
 * needs to record only the phase. Run backward, the journal of a finished commit is its undo.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "unionfuse/ledger.h"

#define JOURNAL_FILE "journal"

/* Each is on disk before the next begins. */
enum phase {
	/* The vaults are being filled, or thrown away. The host is as it was. */
	PHASE_STAGE,
	/* Read-only directories of our own become writable. Paths are those before the commit. */
	PHASE_OPEN,
	/* What is deleted or renamed leaves, the deepest first. */
	PHASE_TAKE,
	/* What is new or renamed arrives, parents first. From here on, paths are those after it. */
	PHASE_PUT,
	/* Directories get their final attributes, the deepest first. */
	PHASE_CLOSE,
	/* The host has it all, and the jail still has it too. */
	PHASE_PUBLISHED,
	/* The jail has let go of it. What is left is to keep the old versions for `undo`. */
	PHASE_DONE,
	/* An undo has restored the host, and the new versions must go back into a jail. */
	PHASE_REVERTED,
};

enum step_kind {
	/* Does nothing: a file whose ctime we may move, and must then correct in the ledger. */
	STEP_WATCH = 'w',
	/* A directory's mode. */
	STEP_MODE = 'm',
	/* The path goes to the slot. */
	STEP_TAKE = 't',
	/* The slot goes to the path. */
	STEP_PUT = 'p',
	/* The two change places. */
	STEP_SWAP = 's',
	/* For what cannot be replaced: it is made like the slot. The next slot has it as it was. */
	STEP_REWRITE = 'r',
};

struct step {
	enum step_kind kind;
	enum phase phase;
	size_t vault, slot;
	/* One half of a rename: a TAKE and a PUT share the slot. */
	bool moves;
	char *path;
	/* A path before the commit, of which the new version is a hard link. Or NULL. */
	char *twin;
	/* A path after the commit, of which the old version was a hard link. Or NULL. */
	char *kin;
	/* The host's versions. The ctime of `after` is 0 until the commit is done. */
	struct stamp before, after;
};

struct vault {
	/* On the host. For one that lies in the jail's own directory only the name counts. */
	char *path;
	bool on_host;
	int fd;
};

struct journal {
	enum phase phase;
	bool undoing;
	struct vault *vaults;
	size_t vault_count;
	struct step *steps;
	size_t step_count;
	/* Where to reset the jail, once the host has it all. */
	char **resets;
	size_t reset_count;
};

/* Takes over the strings of `step`, and copies `path`. The result lasts until the next call. */
struct step *journal_add(struct journal *journal, const struct step *step, const char *path);

/* Into the order in which the steps are taken. */
void journal_sort(struct journal *journal);

/* These three record the error. `dir_fd` holds JOURNAL_FILE. */
int journal_read(int dir_fd, struct journal *journal);
int journal_write(int dir_fd, const struct journal *journal);
/* In place, so it works on a full disk. */
int journal_enter(int dir_fd, struct journal *journal, enum phase phase);

void journal_release(struct journal *journal);

struct slot_name {
	char text[24];
};

struct slot_name slot_name(size_t slot);

static inline int vault_fd(const struct journal *journal, const struct step *step)
{
	return journal->vaults[step->vault].fd;
}

int slot_stat(const struct journal *journal, const struct step *step, struct stat *attributes);

/* Whether the step's slot holds a new version before the commit, or an old one after it. */
static inline bool brings_new(const struct step *step)
{
	return step->kind == STEP_SWAP || (step->kind == STEP_PUT && !step->moves);
}

static inline bool keeps_old(const struct step *step)
{
	return step->kind == STEP_SWAP || (step->kind == STEP_TAKE && !step->moves);
}
