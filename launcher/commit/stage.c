#include <fcntl.h>
#include <string.h>

#include "common/error.h"
#include "common/scope.h"
#include "launcher/commit/plan.h"
#include "launcher/review/file.h"
#include "launcher/screen.h"

struct staging {
	const struct plan *plan;
	const struct journal *journal;
	struct host *host;
	/* The first order for each file with several names, by vault and inode. */
	struct pathmap firsts;
};

/* It fails across filesystems and for files of other users, which then get a copy. */
static bool link_twin(struct staging *staging, const struct order *order, int vault)
{
	const struct change *change = order->change;
	const char *name;

	if (!change->twin || order->with_original || (change->now.st_mode & (S_ISUID | S_ISGID)))
		return false;

	int dir = host_parent(staging->host, change->twin, &name);
	return dir >= 0 && linkat(dir, name, vault, slot_name(order->slot).text, 0) == 0;
}

/* A directory stays open to us until PHASE_CLOSE, and so does the model for a rewrite. */
static int fill_slot(struct file *file, const struct order *order, mode_t mode, int vault,
		     size_t slot)
{
	struct slot_name name = slot_name(slot);

	file->attributes.st_uid = order->uid;
	file->attributes.st_gid = order->gid;
	file->attributes.st_mode = S_ISDIR(mode)	  ? mode | S_IRWXU
				   : order->with_original ? S_IFREG | 0600
							  : mode;
	return file_create(file, vault, name.text) ?: file_dress(file, vault, name.text);
}

static int save_original(struct staging *staging, const struct order *order, int vault)
{
	AUTO_FILE(file);
	struct order as_found = *order;
	const char *name;
	int dir = host_parent(staging->host, order->change->base_path, &name);
	int rc = dir < 0 ? dir : file_from_host(&file, dir, name);

	if (S_ISDIR(order->mode)) {
		as_found.uid = file.attributes.st_uid;
		as_found.gid = file.attributes.st_gid;
	}
	return rc < 0 ? rc : fill_slot(&file, &as_found, order->mode, vault, order->slot + 1);
}

static bool is_harmless_or_label(const char *name)
{
	return xattr_is_harmless(name) || strcmp(name, "security.selinux") == 0;
}

/* Unless the jail changed them. It may not have seen them all: other users' ACL entries, say. */
static void prefer_host_xattrs(struct staging *staging, const struct change *change,
			       struct file *file)
{
	AUTO_FILE(host);
	AUTO_FILE(shown);
	const char *name;
	int dir = host_parent(staging->host, change->base_path, &name);

	if (dir < 0 || file_from_host(&host, dir, name) < 0 || host.xattrs.length == 0 ||
	    file_from_union_path(&shown, staging->plan->changes->sides->base, change->base_path) <
		    0)
		return;
	xattr_set_filter(&host.xattrs, is_harmless_or_label);
	xattr_set_filter(&shown.xattrs, xattr_is_harmless);
	if (xattr_set_equal(&shown.xattrs, &file->xattrs)) {
		xattr_set_release(&file->xattrs);
		file->xattrs = host.xattrs;
		host.xattrs = (struct xattr_set){ 0 };
	}
}

static int stage_order(struct staging *staging, struct order *order)
{
	const struct change *change = order->change;
	int vault = staging->journal->vaults[order->vault].fd;
	struct inode_key key = inode_key(order->vault, change->now.st_ino);

	if (link_twin(staging, order, vault))
		return 0;
	if (change->now.st_nlink > 1 && !S_ISDIR(order->mode) &&
	    !pathmap_put(&staging->firsts, key.text, order)) {
		const struct order *first = pathmap_get(&staging->firsts, key.text);

		return SYS(linkat(vault, slot_name(first->slot).text, vault,
				  slot_name(order->slot).text, 0));
	}

	AUTO_FILE(file);
	int rc = file_from_union_path(&file, staging->plan->changes->sides->jail, change->path);
	if (rc < 0)
		return rc;
	if (xattr_find(&file.xattrs, CAPABILITIES, &(struct xattr){ 0 }))
		say("leaving out the file capabilities of %s", change->path);
	xattr_set_filter(&file.xattrs, xattr_is_harmless);
	if (change->was.st_ino == change->now.st_ino)
		prefer_host_xattrs(staging, change, &file);
	rc = fill_slot(&file, order, order->mode, vault, order->slot);
	return rc == 0 && order->with_original ? save_original(staging, order, vault) : rc;
}

static int stamp_slots(struct journal *journal)
{
	for (size_t i = 0; i < journal->step_count; i++) {
		struct step *step = &journal->steps[i];
		struct stat staged;

		if (!brings_new(step))
			continue;

		int rc = slot_stat(journal, step, &staged);
		if (rc < 0)
			return fail(rc, "cannot examine the new %s", step->path);
		step->after = stamp_of(&staged);
		step->after.ctime = 0;
	}
	return 0;
}

int plan_stage(const struct plan *plan)
{
	struct transaction *transaction = plan->transaction;
	struct staging staging = { plan, &transaction->journal, &transaction->host, { 0 } };
	AUTO(progress_end) struct progress progress = progress_begin("Copying", plan->order_count);
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < plan->order_count; i++) {
		rc = stage_order(&staging, &plan->orders[i]);
		if (rc < 0)
			error_record(-rc, "cannot write the new %s", plan->orders[i].change->path);
		progress_step(&progress);
	}
	pathmap_clear(&staging.firsts);
	return rc < 0 ? rc : stamp_slots(&transaction->journal);
}
