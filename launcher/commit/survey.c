#include <fcntl.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/commit/plan.h"
#include "launcher/screen.h"

struct survey {
	struct plan *plan;
	struct host *host;
	struct sides *sides;
	/* Paths in the jail that are left out, with all below them. */
	struct pathmap left_out;
	/* Base directories that stay, though the jail deleted them. */
	struct pathmap staying;
	/* The directory being listed. */
	const char *dir;
};

static int look_at(struct survey *survey, const char *path, struct stat *found)
{
	int rc = host_stat(survey->host, path, found);

	if (rc == -EACCES)
		object(&survey->plan->objections, OBJECTION_DENIED, path, "Permission denied");
	return rc < 0 && rc != -ENOENT && rc != -EACCES ? fail(rc, "cannot examine %s", path) : 0;
}

static void conflict(struct survey *survey, const char *path, const char *why)
{
	object(&survey->plan->objections, OBJECTION_CONFLICT, path, why);
}

static void leave_out(struct survey *survey, size_t index, const char *why)
{
	const char *path = survey->plan->changes->items[index].path;

	if (why)
		say("leaving out %s: %s", path, why);
	pathmap_add(&survey->left_out, path);
	survey->plan->selected[index] = false;
	survey->plan->left_out++;
}

static int examine_leftover(void *context, const struct dirent64 *entry)
{
	struct survey *survey = context;
	AUTO_FREE char *path = path_join(survey->dir, entry->d_name);

	if (!sides_stamp(survey->sides, path) && sides_shown(survey->sides, path))
		conflict(survey, path, "added on the host, in a directory that the jail deleted");
	return 0;
}

static int survey_leftovers(struct survey *survey, const struct change *change)
{
	AUTO_CLOSE int dir =
		open_beneath(survey->host->root_fd, change->base_path, O_PATH | O_DIRECTORY);

	survey->dir = change->base_path;
	if (change->kind != CHANGE_DELETED)
		object(&survey->plan->objections, OBJECTION_IMPASSE, change->base_path,
		       "the jail replaced this directory, which holds files that it never saw");
	else if (!pathmap_above(&survey->staying, change->base_path))
		say("the directory %s stays: it holds files that the jail never saw",
		    change->base_path);
	pathmap_add(&survey->staying, change->base_path);

	int rc = dir < 0 ? dir : scan_directory(dir, examine_leftover, survey);
	return rc < 0 ? fail(rc, "cannot list %s", change->base_path) : 0;
}

static int survey_original(struct survey *survey, const struct change *change, struct stat *found)
{
	int rc = look_at(survey, change->base_path, found);
	bool sets_mode =
		S_ISDIR(change->now.st_mode) && (change->kind == CHANGE_MODIFIED || change->edited);

	if (rc < 0)
		return rc;
	/* The list of changes is moments old, and the steps rely on its types. */
	if ((found->st_mode & S_IFMT) != (change->was.st_mode & S_IFMT))
		object(&survey->plan->objections, OBJECTION_IMPASSE, change->base_path,
		       "it is being changed on the host");
	else if (!untouched_since(&change->seen, found) ||
		 (sets_mode && found->st_mode != change->seen.mode))
		conflict(survey, change->base_path, "changed on the host since the jail saw it");
	return change->holds_unseen ? survey_leftovers(survey, change) : 0;
}

static int survey_place(struct survey *survey, size_t index, struct stat *found)
{
	const struct change *change = &survey->plan->changes->items[index];
	bool seen = sides_stamp(survey->sides, change->place);
	int rc = look_at(survey, change->place, found);

	if (rc < 0)
		return rc;
	if (!found->st_mode) {
		if (seen && change->kind == CHANGE_ADDED)
			conflict(survey, change->place,
				 "deleted on the host since the jail saw it");
	} else if (seen && !pathmap_get(&survey->staying, change->place)) {
		/* Another change deletes it. */
		*found = (struct stat){ 0 };
	} else if (!sides_shown(survey->sides, change->place)) {
		leave_out(survey, index, "the host has a file there that was hidden from the jail");
	} else if (S_ISDIR(found->st_mode) && !adds_directory(change)) {
		object(&survey->plan->objections, OBJECTION_IMPASSE, change->place,
		       "the host has a directory there, with files that the jail never saw");
	} else {
		conflict(survey, change->place, "added on the host as well as in the jail");
	}
	return 0;
}

static int survey_change(struct survey *survey, size_t index)
{
	const struct change *change = &survey->plan->changes->items[index];
	struct site *site = &survey->plan->sites[index];
	mode_t mode = change->now.st_mode;

	if (mode && pathmap_above(&survey->left_out, change->path))
		leave_out(survey, index, NULL);
	else if (S_ISCHR(mode) || S_ISBLK(mode))
		leave_out(survey, index, "it is a device");
	if (!survey->plan->selected[index])
		return 0;

	int rc = change->base_path ? survey_original(survey, change, &site->original) : 0;
	return rc == 0 && change->place ? survey_place(survey, index, &site->occupant) : rc;
}

int plan_survey(struct plan *plan)
{
	const struct changes *changes = plan->changes;
	struct survey survey = { plan, &plan->transaction->host, changes->sides, .dir = NULL };
	int rc = 0;

	/* Deletions first, as they say which directories stay in the way of the rest. */
	for (int deletions = 1; deletions >= 0; deletions--)
		for (size_t i = 0; rc == 0 && i < changes->count; i++)
			if (plan->selected[i] &&
			    (changes->items[i].kind == CHANGE_DELETED) == deletions)
				rc = survey_change(&survey, i);
	pathmap_clear(&survey.left_out);
	pathmap_clear(&survey.staying);
	return rc;
}
