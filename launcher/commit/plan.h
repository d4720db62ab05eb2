/*
 * A commit, worked out in full before anything is written. In this order:
 *
 *	survey.c	what the host has now: conflicts, and changes that must be left out
 *	extent.c	for a commit of some paths: what they need, and where to reset the jail
 *	plan.c		the steps, and whether we may take them
 *	stage.c		the new versions, into their slots
 */
#pragma once

#include "common/pathmap.h"
#include "launcher/commit/objections.h"
#include "launcher/commit/transaction.h"
#include "launcher/review/changes.h"

/* What the host has where a change applies. What it lacks is all zero. */
struct site {
	/* At the change's `base_path`. */
	struct stat original;
	/* At its `place`: something that the jail never saw. */
	struct stat occupant;
};

/* A slot to fill with the jail's version of a file. */
struct order {
	const struct change *change;
	size_t vault, slot;
	uid_t uid;
	gid_t gid;
	mode_t mode;
	/* For a STEP_REWRITE: the next slot gets the host's version. */
	bool with_original;
};

struct plan {
	struct transaction *transaction;
	const struct changes *changes;
	/* One of each for each change. */
	bool *selected;
	struct site *sites;

	struct order *orders;
	size_t order_count;
	struct objections objections;
	/* Changes that were asked for and cannot be made. */
	size_t left_out;
};

/* These record the error. What merely stands in the way goes to `objections`. */
int plan_survey(struct plan *plan);
void plan_steps(struct plan *plan);
int plan_stage(const struct plan *plan);

/* Select what the selected changes cannot do without, such as the directories that lead to them. */
void plan_widen(struct plan *plan);

/* Refuses a selection that would split the rename of a directory. */
int plan_resets(struct plan *plan);
