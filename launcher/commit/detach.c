#include "launcher/commit/detach.h"

#include <fcntl.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "launcher/review/copy.h"
#include "launcher/review/kin.h"

/* In a vault: the next contents of a slot. */
#define DRAFT "draft"

/* The slots that hold one file. */
struct group {
	struct stat file;
	size_t slots;
	const struct step *first;
	char *kin;
	bool copied;
};

struct detaching {
	struct journal *journal;
	/* Room for one for each step. */
	struct group *groups;
	size_t count, missing;
	struct pathmap by_inode;
};

static struct group *group_of(struct detaching *detaching, const struct step *step, uint64_t ino)
{
	return pathmap_get(&detaching->by_inode, inode_key(step->vault, ino).text);
}

static void gather_groups(struct detaching *detaching)
{
	const struct journal *journal = detaching->journal;

	for (const struct step *step = journal->steps; step < journal->steps + journal->step_count;
	     step++) {
		struct stat file;

		if (!keeps_old(step) || S_ISDIR(step->before.mode) ||
		    slot_stat(journal, step, &file) < 0 || file.st_nlink == 1 ||
		    file.st_ino != step->before.ino)
			continue;

		struct group *group = group_of(detaching, step, file.st_ino);
		if (!group) {
			group = &detaching->groups[detaching->count++];
			*group = (struct group){ .file = file, .first = step };
			pathmap_put(&detaching->by_inode, inode_key(step->vault, file.st_ino).text,
				    group);
		}
		group->slots++;
	}
}

static bool on_name(void *context, void *tag, const char *path)
{
	struct detaching *detaching = context;
	struct group *group = tag;

	if (!group->kin) {
		group->kin = xstrdup(path);
		detaching->missing--;
	}
	return detaching->missing > 0;
}

static void find_kin(struct detaching *detaching, int root_fd)
{
	const struct journal *journal = detaching->journal;
	struct kin_search search = { 0 };

	for (size_t i = 0; i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];
		struct group *group = group_of(detaching, step, step->after.ino);

		if (step->phase == PHASE_PUT && group && !group->kin)
			group->kin = xstrdup(step->path);
	}
	for (size_t i = 0; i < detaching->count; i++) {
		struct group *group = &detaching->groups[i];

		if (!group->kin && group->file.st_nlink > group->slots) {
			kin_seek(&search, &group->file, group->first->path, group);
			detaching->missing++;
		}
	}
	kin_find(&search, &root_fd, 1, on_name, detaching);
}

/* `rc` is that of making the draft. */
static bool adopt_draft(int vault, const struct step *step, int rc)
{
	if (rc == 0)
		rc = SYS(renameat(vault, DRAFT, vault, slot_name(step->slot).text));
	/* Renaming onto another name of the same file leaves both. */
	unlinkat(vault, DRAFT, 0);
	return rc == 0;
}

static void detach(const struct journal *journal, const struct step *step, struct group *group)
{
	int vault = vault_fd(journal, step);
	struct slot_name first = slot_name(group->first->slot);

	if (step == group->first)
		group->copied =
			adopt_draft(vault, step, copy_file(vault, first.text, vault, DRAFT));
	else if (group->copied)
		adopt_draft(vault, step, SYS(linkat(vault, first.text, vault, DRAFT, 0)));
}

void detach_old_versions(struct transaction *transaction)
{
	struct journal *journal = &transaction->journal;
	struct detaching detaching = { .journal = journal };
	bool learned = false;

	/* One that a crash left is a link like any other. */
	for (size_t i = 0; i < journal->vault_count; i++)
		unlinkat(journal->vaults[i].fd, DRAFT, 0);
	detaching.groups = xrealloc(NULL, journal->step_count, sizeof(*detaching.groups));
	gather_groups(&detaching);
	find_kin(&detaching, transaction->host.root_fd);
	for (struct step *step = journal->steps; step < journal->steps + journal->step_count;
	     step++) {
		const struct group *group = group_of(&detaching, step, step->before.ino);

		if (keeps_old(step) && group && group->kin) {
			free(step->kin);
			step->kin = xstrdup(group->kin);
			learned = true;
		}
	}
	learned = learned && journal_write(transaction->dir_fd, journal) == 0;
	for (size_t i = 0; learned && i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];
		struct group *group = group_of(&detaching, step, step->before.ino);

		if (step->kin && group)
			detach(journal, step, group);
	}
	while (detaching.count > 0)
		free(detaching.groups[--detaching.count].kin);
	free(detaching.groups);
	pathmap_clear(&detaching.by_inode);
}

void reattach_old_versions(struct transaction *transaction)
{
	const struct journal *journal = &transaction->journal;
	struct host *host = &transaction->host;

	for (size_t i = 0; i < journal->step_count; i++) {
		const struct step *step = &journal->steps[i];
		struct stat found;
		const char *name;

		if (!step->kin || host_stat(host, step->kin, &found) < 0 ||
		    !same_version(&step->before, &found))
			continue;

		int dir = host_parent(host, step->kin, &name), vault = vault_fd(journal, step);
		adopt_draft(vault, step, SYS(linkat(dir, name, vault, DRAFT, 0)));
	}
}
