#include "unionfuse/core/fs.h"

#include "common/alloc.h"
#include "unionfuse/ledger.h"

struct chore {
	const struct node *node, *dir;
	char *name;
	struct handle *pinned;
};

static _Thread_local struct chore *chores;
static _Thread_local size_t chore_count;

struct unionfs *fs_enter(struct unionfs *fs)
{
	pthread_mutex_lock(&fs->lock);
	return fs;
}

void fs_leave(struct unionfs **fs)
{
	const struct cache_hooks hooks = (*fs)->hooks;

	pthread_mutex_unlock(&(*fs)->lock);
	for (size_t i = 0; i < chore_count; i++) {
		struct chore *chore = &chores[i];
		bool done = chore->node && hooks.forget_contents &&
			    hooks.forget_contents(hooks.context, chore->node) != -ENOENT;

		if (!done && chore->name && hooks.forget_name)
			hooks.forget_name(hooks.context, chore->dir, chore->name);
		free(chore->name);
		handle_unpin(&chore->pinned);
	}
	free(take_pointer(&chores));
	chore_count = 0;
}

void fs_forget_later(struct unionfs *fs, const struct node *node, const struct node *dir,
		     const char *name)
{
	if (fs->hooks.forget_name)
		APPEND(chores, chore_count,
		       (struct chore){ node, dir, name ? xstrdup(name) : NULL, NULL });
}

void fs_unpin_later(struct handle *pinned)
{
	if (pinned)
		APPEND(chores, chore_count, (struct chore){ .pinned = pinned });
}

void fs_notice(struct unionfs *fs, enum union_notice notice, const struct place *dir,
	       const char *name)
{
	bool wanted = fs->config.report_use || (notice != NOTICE_USED && notice != NOTICE_CHANGED);

	if (!fs->config.notice || !wanted)
		return;

	AUTO_FREE char *path = dir ? place_path(dir, name) : xstrdup("");
	fs->config.notice(fs->config.notice_context, notice, path);
}

int fs_check_full(struct unionfs *fs, int rc)
{
	if (rc == -ENOSPC || rc == -EDQUOT)
		fs_notice(fs, NOTICE_FULL, NULL, NULL);
	return rc;
}

void fs_note_taken(struct unionfs *fs, const struct place *dir, const char *name,
		   const struct base_file *file)
{
	if (fs->config.ledger_fd < 0 ||
	    file->layer >= fs->config.lower_count - fs->config.scaffold_count)
		return;

	AUTO_FREE char *path = place_path(dir, name);
	struct stamp stamp = stamp_of(&file->st);
	/* A full disk must not stop a deletion, and a missing line reads as a conflict: safe. */
	(void)ledger_append(fs->config.ledger_fd, path, &stamp);
}
