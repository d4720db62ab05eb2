#include "launcher/commit/plan.h"

#include <fcntl.h>
#include <string.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/commit/access.h"
#include "launcher/commit/ownership.h"
#include "launcher/review/moves.h"
#include "launcher/screen.h"

struct planner {
	struct plan *plan;
	struct journal *journal;
	struct workplaces places;
	size_t slots;
	/* Each directory that arrives at a path, new or renamed, to its workplace. */
	struct pathmap arrivals;
	struct moves moves;
	/* Base paths that go for good, and paths that have their STEP in PHASE_CLOSE. */
	struct pathmap removed, closed;
};

static void deny(struct planner *planner, const char *path, const char *why)
{
	object(&planner->plan->objections, OBJECTION_DENIED, path, why);
}

static struct workplace *parent_on_host(struct planner *planner, const char *base_path)
{
	AUTO_FREE char *parent = path_parent(base_path);

	return workplace_at(&planner->places, parent);
}

/* The directory that holds a path after the commit. */
static struct workplace *parent_to_be(struct planner *planner, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);
	struct workplace *dir = pathmap_get(&planner->arrivals, parent);

	if (dir || !parent[1])
		return dir ?: workplace_at(&planner->places, parent);

	struct workplace *above = parent_to_be(planner, parent);
	AUTO_FREE char *base_path =
		above && above->path ? path_join(above->path, path_name(parent)) : NULL;
	dir = base_path ? workplace_at(&planner->places, base_path) : NULL;
	if (dir)
		pathmap_put(&planner->arrivals, parent, dir);
	return dir;
}

/* Check that a host file can leave its directory, and begin the step in which it does. */
static struct step release_original(struct planner *planner, const char *path,
				    const struct stat *file)
{
	struct workplace *dir = parent_on_host(planner, path);
	int rc = dir ? removal_refusal(&planner->places, dir, path, file) : -ENOENT;

	if (rc < 0) {
		deny(planner, path, rc == -EBUSY ? "it is a mount point" : strerror(-rc));
		return (struct step){ STEP_WATCH, .slot = 0 };
	}
	workplace_use(&planner->places, dir);

	/* Moving a directory rewrites its "..", so it must be writable itself. */
	struct workplace *itself =
		S_ISDIR(file->st_mode) ? workplace_at(&planner->places, path) : NULL;
	if (itself)
		workplace_use(&planner->places, itself);
	return (struct step){ STEP_TAKE, PHASE_TAKE, workplace_vault(&planner->places, dir),
			      planner->slots++, .before = stamp_of(file) };
}

static void plan_removal(struct planner *planner, const char *path, const struct stat *file)
{
	struct step step = release_original(planner, path, file);

	journal_add(planner->journal, &step, path);
	if (S_ISDIR(file->st_mode))
		pathmap_add(&planner->removed, path);
}

static void plan_watch(struct planner *planner, const char *base_path)
{
	struct stat found;

	if (host_stat(&planner->plan->transaction->host, base_path, &found) == 0)
		journal_add(planner->journal,
			    &(struct step){ STEP_WATCH, .before = stamp_of(&found) }, base_path);
}

static void plan_closing(struct planner *planner, const char *path, mode_t mode)
{
	struct step step = { STEP_MODE, PHASE_CLOSE, .before.mode = mode | S_IRWXU,
			     .after.mode = mode };

	if (step.before.mode != mode && pathmap_add(&planner->closed, path))
		journal_add(planner->journal, &step, path);
}

static void plan_rewrite(struct planner *planner, struct order order, const struct stat *original)
{
	struct plan *plan = planner->plan;
	bool is_directory = S_ISDIR(order.mode);
	struct step step = { STEP_REWRITE, is_directory ? PHASE_CLOSE : PHASE_PUT,
			     .before = stamp_of(original), .after = stamp_of(original) };

	order.with_original = true;
	order.vault = step.vault = workplace_vault(&planner->places, NULL);
	order.slot = step.slot = planner->slots;
	planner->slots += 2;
	step.after.mode = order.mode;
	step.after.ctime = 0;
	if (is_directory)
		pathmap_add(&planner->closed, order.change->path);
	APPEND(plan->orders, plan->order_count, order);
	journal_add(planner->journal, &step, order.change->path);
}

static void plan_directory_edit(struct planner *planner, const struct change *change,
				const struct stat *original, const struct workplace *parent)
{
	struct order order = { .change = change };

	if (decide_ownership(&order, planner->plan->changes->files.view, original,
			     &parent->attributes))
		plan_rewrite(planner, order, original);
	else
		deny(planner, change->base_path, "it belongs to another user or group");
}

/* The way to keep an owner that is not ours, or to change a file whose name we cannot. */
static bool can_rewrite(struct planner *planner, const struct order *order,
			const struct stat *original)
{
	const struct change *change = order->change;
	const char *name;

	if (change->kind != CHANGE_MODIFIED || !S_ISREG(original->st_mode) ||
	    !S_ISREG(order->mode) || original->st_nlink > 1 || change->now.st_nlink > 1 ||
	    (order->mode != original->st_mode && geteuid() != 0 && geteuid() != original->st_uid))
		return false;

	int dir = host_parent(&planner->plan->transaction->host, change->base_path, &name);
	return dir >= 0 && faccessat(dir, name, R_OK | W_OK, AT_EACCESS) == 0;
}

/* Returns false if the change is planned in another way, or refused. */
static bool decide_to_replace(struct planner *planner, struct order *order,
			      const struct stat *original, const struct workplace *parent)
{
	const struct change *change = order->change;
	bool keeps_owner = decide_ownership(order, planner->plan->changes->files.view, original,
					    &parent->attributes);
	bool stuck = change->kind == CHANGE_MODIFIED &&
		     (parent->refusal ||
		      removal_refusal(&planner->places, parent, change->base_path, original));

	if ((stuck || !keeps_owner) && can_rewrite(planner, order, original)) {
		plan_rewrite(planner, *order, original);
		return false;
	}
	if (keeps_owner || stuck)
		return true;
	if (change->now.st_ino == change->was.st_ino && original->st_uid != geteuid() &&
	    !change->twin) {
		deny(planner, change->base_path, "it belongs to another user");
		return false;
	}
	say("%s will be yours and your group's: only root could keep its owner", change->path);
	return true;
}

static void plan_new_version(struct planner *planner, const struct change *change,
			     const struct stat *original, struct workplace *parent)
{
	struct plan *plan = planner->plan;
	struct order order = { .change = change };
	struct step step = { .kind = STEP_PUT };

	if (!decide_to_replace(planner, &order, original, parent))
		return;
	if (change->kind == CHANGE_RENAMED)
		plan_removal(planner, change->base_path, original);
	if (change->kind == CHANGE_MODIFIED) {
		step = release_original(planner, change->base_path, original);
		step.kind = STEP_SWAP;
		if (S_ISDIR(original->st_mode))
			pathmap_add(&planner->removed, change->base_path);
		else if (strcmp(change->path, change->base_path) != 0)
			plan_watch(planner, change->base_path);
	}
	workplace_use(&planner->places, parent);
	step.phase = PHASE_PUT;
	order.vault = step.vault = workplace_vault(&planner->places, parent);
	order.slot = step.slot = planner->slots++;
	if (change->twin) {
		step.twin = xstrdup(change->twin);
		plan_watch(planner, change->twin);
	}
	APPEND(plan->orders, plan->order_count, order);
	journal_add(planner->journal, &step, change->path);
	if (S_ISDIR(order.mode)) {
		pathmap_put(&planner->arrivals, change->path,
			    workplace_make(&planner->places, parent, &order));
		plan_closing(planner, change->path, order.mode);
	}
}

static bool can_move(struct planner *planner, const struct change *change,
		     const struct workplace *parent)
{
	const struct workplace *source = parent_on_host(planner, change->base_path);

	return renames_directory(change) ||
	       (!change->edited && !(change->now.st_mode & (S_ISUID | S_ISGID)) && source &&
		volume_equal(source->volume, parent->volume));
}

static void plan_move(struct planner *planner, const struct change *change,
		      const struct stat *original, struct workplace *parent)
{
	struct step step = release_original(planner, change->base_path, original);
	struct workplace *itself = workplace_at(&planner->places, change->base_path);

	workplace_use(&planner->places, parent);
	step.moves = true;
	journal_add(planner->journal, &step, change->base_path);
	step.kind = STEP_PUT;
	step.phase = PHASE_PUT;
	step.after = step.before;
	step.after.ctime = 0;
	journal_add(planner->journal, &step, change->path);
	if (!itself)
		return;
	pathmap_put(&planner->arrivals, change->path, itself);
	moves_add(&planner->moves, change->base_path, change->path);
	if (change->edited)
		plan_directory_edit(planner, change, original, parent);
}

static void plan_change(struct planner *planner, const struct change *change,
			const struct site *site)
{
	if (change->kind == CHANGE_DELETED) {
		if (!change->holds_unseen)
			plan_removal(planner, change->base_path, &site->original);
		return;
	}

	struct workplace *parent = parent_to_be(planner, change->path);
	/* What has no parent follows a change that was refused. */
	if (!parent && planner->plan->objections.total == 0)
		deny(planner, change->path, "its directory is gone");
	if (!parent || S_ISDIR(site->occupant.st_mode))
		return;
	if (site->occupant.st_mode)
		plan_removal(planner, change->place, &site->occupant);
	if (change->kind == CHANGE_RENAMED && can_move(planner, change, parent))
		plan_move(planner, change, &site->original, parent);
	else if (S_ISDIR(change->was.st_mode) && S_ISDIR(change->now.st_mode))
		plan_directory_edit(planner, change, &site->original, parent);
	else
		plan_new_version(planner, change, &site->original, parent);
}

/* What PHASE_OPEN opened is closed again, wherever it is by then. */
static void plan_reclosing(struct planner *planner)
{
	for (const struct workplace *dir = planner->places.all; dir; dir = dir->next) {
		if (!dir->closed || !dir->handled || pathmap_get(&planner->removed, dir->path))
			continue;

		AUTO_FREE char *path = moves_apply(&planner->moves, dir->path);
		plan_closing(planner, path, dir->attributes.st_mode);
	}
}

static void check_vaults_stay(struct planner *planner)
{
	for (size_t i = 0; i < planner->journal->vault_count; i++) {
		const struct vault *vault = &planner->journal->vaults[i];
		const char *doomed = pathmap_above(&planner->moves.sources, vault->path);

		if (vault->on_host && (doomed || pathmap_above(&planner->removed, vault->path)))
			deny(planner, doomed ?: vault->path,
			     "its filesystem has no other directory to stage the commit in");
	}
}

void plan_steps(struct plan *plan)
{
	struct planner planner = {
		plan, &plan->transaction->journal, { .plan = plan }, .slots = 0
	};

	for (size_t i = 0; i < plan->changes->count; i++) {
		const struct change *change = &plan->changes->items[i];

		if (plan->selected[i])
			plan_change(&planner, change, &plan->sites[i]);
		else if (change->was.st_nlink > 1 && !S_ISDIR(change->was.st_mode))
			plan_watch(&planner, change->base_path);
	}
	plan_reclosing(&planner);
	check_vaults_stay(&planner);
	journal_sort(planner.journal);

	workplaces_release(&planner.places);
	moves_release(&planner.moves);
	pathmap_clear(&planner.arrivals);
	pathmap_clear(&planner.removed);
	pathmap_clear(&planner.closed);
}
