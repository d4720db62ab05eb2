#include "launcher/commit/access.h"

#include <fcntl.h>
#include <string.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/review/kin.h"

static struct workplace *keep(struct workplaces *places, const struct workplace *model)
{
	struct workplace *dir = xalloc(sizeof(*dir));

	*dir = *model;
	dir->next = places->all;
	places->all = dir;
	return dir;
}

struct workplace *workplace_at(struct workplaces *places, const char *path)
{
	struct host *host = &places->plan->transaction->host;
	struct workplace found = { 0 }, *dir = pathmap_get(&places->by_path, path);
	const char *name;

	if (dir)
		return dir;
	if (host_stat(host, path, &found.attributes) < 0 || !S_ISDIR(found.attributes.st_mode) ||
	    host_volume(host, path, &found.volume) < 0)
		return NULL;

	int parent = host_parent(host, path, &name);
	const struct stamp *seen = sides_stamp(places->plan->changes->sides, path);
	found.path = xstrdup(path);
	found.refusal = SYS(faccessat(parent, name, W_OK | X_OK, AT_EACCESS));
	/* If it became read-only after the run, its owner means to keep us out. */
	found.closed = found.refusal == -EACCES && found.attributes.st_uid == geteuid() &&
		       (!seen || seen->mode == found.attributes.st_mode);
	if (found.closed)
		found.refusal = 0;
	dir = keep(places, &found);
	pathmap_put(&places->by_path, path, dir);
	return dir;
}

struct workplace *workplace_make(struct workplaces *places, const struct workplace *parent,
				 const struct order *order)
{
	return keep(places, &(struct workplace){ .volume = parent->volume,
						 .attributes = { .st_mode = order->mode,
								 .st_uid = order->uid,
								 .st_gid = order->gid } });
}

int removal_refusal(struct workplaces *places, const struct workplace *dir, const char *path,
		    const struct stat *file)
{
	uid_t us = geteuid();
	struct volume volume;

	if (us != 0 && (dir->attributes.st_mode & S_ISVTX) && dir->attributes.st_uid != us &&
	    file->st_uid != us)
		return -EPERM;

	int rc = host_volume(&places->plan->transaction->host, path, &volume);
	return rc == 0 && volume.mount != dir->volume.mount ? -EBUSY : rc;
}

void workplace_use(struct workplaces *places, struct workplace *dir)
{
	struct step step = { STEP_MODE, PHASE_OPEN, .before = stamp_of(&dir->attributes) };

	if (dir->handled)
		return;
	dir->handled = true;
	step.after.mode = step.before.mode | S_IRWXU;
	if (dir->refusal)
		object(&places->plan->objections, OBJECTION_DENIED, dir->path,
		       strerror(-dir->refusal));
	else if (dir->closed)
		journal_add(&places->plan->transaction->journal, &step, dir->path);
}

/* The topmost directory that will do is the least likely to be one that the commit moves. */
static char *host_vault_path(struct workplaces *places, const struct workplace *dir,
			     const char *name)
{
	const char *best = dir->path;

	for (const struct workplace *at = dir; at && volume_equal(at->volume, dir->volume);) {
		AUTO_FREE char *parent = path_parent(at->path);

		if (!at->refusal && !at->closed)
			best = at->path;
		at = at->path[1] ? workplace_at(places, parent) : NULL;
	}
	return path_join(best, name);
}

size_t workplace_vault(struct workplaces *places, const struct workplace *dir)
{
	struct transaction *transaction = places->plan->transaction;
	struct journal *journal = &transaction->journal;
	struct volume own = { 0 };

	for (size_t i = 0; i < places->volume_count; i++)
		if (dir ? volume_equal(places->volumes[i], dir->volume)
			: !journal->vaults[i].on_host)
			return i;

	AUTO_FREE char *name = random_name(VAULT_PREFIX);
	bool known = volume_of(transaction->jail->store->dir_fd, "", &own) == 0;
	bool on_host = dir && !(known && volume_equal(own, dir->volume));
	APPEND(places->volumes, places->volume_count, on_host ? dir->volume : own);
	APPEND(journal->vaults, journal->vault_count,
	       (struct vault){ on_host ? host_vault_path(places, dir, name) : path_join("/", name),
			       on_host, -1 });
	return journal->vault_count - 1;
}

void workplaces_release(struct workplaces *places)
{
	while (places->all) {
		AUTO_FREE struct workplace *dir = places->all;

		places->all = dir->next;
		free(dir->path);
	}
	pathmap_clear(&places->by_path);
	free(places->volumes);
}
