/* The host directories that a commit works in: whether we may, and which vault serves each. */
#pragma once

#include "launcher/commit/plan.h"

struct workplace {
	/* In the base. NULL for a directory that the commit makes. */
	char *path;
	struct stat attributes;
	struct volume volume;
	/* Why we cannot add or remove entries, as a negative errno. */
	int refusal;
	/* It is ours and read-only, as it was for the jail. */
	bool closed;
	/* We have objected to it, or given it a STEP_MODE. */
	bool handled;
	struct workplace *next;
};

/* Starts out zeroed, apart from the plan. */
struct workplaces {
	struct plan *plan;
	struct workplace *all;
	struct pathmap by_path;
	/* One for each of the journal's vaults. */
	struct volume *volumes;
	size_t volume_count;
};

/* The directory at a base path, or NULL if the host has none there. */
struct workplace *workplace_at(struct workplaces *places, const char *path);

/* For a directory that the commit makes in `parent`. */
struct workplace *workplace_make(struct workplaces *places, const struct workplace *parent,
				 const struct order *order);

/* Why we cannot take a file out of `dir`, as a negative errno, or 0. */
int removal_refusal(struct workplaces *places, const struct workplace *dir, const char *path,
		    const struct stat *file);

/* We are going to add or remove entries: have it opened first, or object. */
void workplace_use(struct workplaces *places, struct workplace *dir);

/* The index of the vault for files in `dir`. With NULL, that in the jail's own directory. */
size_t workplace_vault(struct workplaces *places, const struct workplace *dir);

void workplaces_release(struct workplaces *places);
