#include "launcher/review/links.h"

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/review/kin.h"
#include "launcher/review/moves.h"

static struct inode_key key_of(const struct stat *attributes)
{
	return inode_key(0, attributes->st_ino);
}

static bool is_file(const struct stat *attributes)
{
	return attributes->st_mode && !S_ISDIR(attributes->st_mode);
}

/* A deletion that became a rename has lost its kind. */
static void drop_paired(struct change_array *changed)
{
	size_t kept = 0;

	for (size_t i = 0; i < changed->count; i++) {
		if (changed->items[i].kind)
			changed->items[kept++] = changed->items[i];
		else
			change_release(&changed->items[i]);
	}
	changed->count = kept;
}

static void make_rename(struct change *addition, struct change *deletion)
{
	addition->kind = CHANGE_RENAMED;
	addition->base_path = xstrdup(deletion->base_path);
	addition->was = deletion->was;
	addition->seen = deletion->seen;
	addition->edited = !addition->twin;
	deletion->kind = 0;
}

void links_pair(struct sides *sides, struct comparison *comparison)
{
	AUTO(pathmap_clear) struct pathmap originals = { 0 };
	AUTO(pathmap_clear) struct pathmap deletions = { 0 };
	struct change_array *changed = &comparison->changed, *unchanged = &comparison->unchanged;

	for (size_t i = 0; i < unchanged->count + changed->count; i++) {
		struct change *change = i < unchanged->count
						? &unchanged->items[i]
						: &changed->items[i - unchanged->count];

		if (is_file(&change->was))
			pathmap_put(&originals, key_of(&change->was).text, change);
		if (is_file(&change->was) && change->kind == CHANGE_DELETED)
			pathmap_put(&deletions, key_of(&change->was).text, change);
	}
	for (size_t i = 0; originals.entries && i < changed->count; i++) {
		struct change *change = &changed->items[i];
		struct inode_key key = key_of(&change->now);
		const struct change *original = pathmap_get(&originals, key.text);
		struct change *deletion = pathmap_get(&deletions, key.text);

		if (!original || !is_file(&change->now) || change->now.st_ino == change->was.st_ino)
			continue;
		if (compare_files(sides, change->path, original->base_path))
			change->twin = xstrdup(original->base_path);
		if (change->kind == CHANGE_ADDED && deletion && deletion->kind)
			make_rename(change, deletion);
	}
	drop_paired(changed);
}

/* A file whose names in the jail are not all listed. */
struct family {
	ino_t ino;
	/* One of its names in the base. */
	char *base_path;
	size_t listed, missing;
	/* The jail has it as the base does. */
	bool unaltered;
};

struct completion {
	struct sides *sides;
	struct change_array *changed;
	struct family *families;
	size_t count, missing;
	/* Base paths whose fate is known. */
	struct pathmap known;
	struct moves moves;
};

static int add_shared(void *context, ino_t ino, nlink_t base_links, const char *base_path)
{
	struct completion *completion = context;

	APPEND(completion->families, completion->count,
	       (struct family){ ino, xstrdup(base_path), .missing = base_links });
	return 0;
}

static void add_twins(struct completion *completion)
{
	for (size_t i = 0; i < completion->changed->count; i++) {
		const struct change *change = &completion->changed->items[i];
		struct stat host;

		if (change->twin && change->now.st_nlink > 1 &&
		    sides_stat_host(completion->sides, change->twin, &host) == 0)
			add_shared(completion, change->now.st_ino, host.st_nlink, change->twin);
	}
}

/* Counts down each family's names in the base by those that the comparison met. */
static void account(struct completion *completion, const struct comparison *comparison)
{
	AUTO(pathmap_clear) struct pathmap by_inode = { 0 };
	struct family *family;

	for (size_t i = 0; i < completion->count; i++) {
		family = &completion->families[i];
		if (!pathmap_put(&by_inode, inode_key(0, family->ino).text, family))
			family->missing = 0;
	}
	for (size_t i = 0; i < comparison->unchanged.count; i++)
		if ((family = pathmap_get(&by_inode,
					  key_of(&comparison->unchanged.items[i].now).text)))
			family->unaltered = true;
	for (size_t i = 0; i < comparison->changed.count; i++) {
		const struct change *change = &comparison->changed.items[i];

		if ((family = pathmap_get(&by_inode, key_of(&change->now).text))) {
			family->listed++;
			family->unaltered |= change->twin != NULL;
		}
		if ((family = pathmap_get(&by_inode, key_of(&change->was).text))) {
			pathmap_add(&completion->known, change->base_path);
			family->missing -= family->missing > 0;
		}
		if (renames_directory(change))
			moves_add(&completion->moves, change->base_path, change->path);
	}
}

static void list_name(struct completion *completion, const struct family *family,
		      const char *base_path)
{
	struct sides *sides = completion->sides;
	AUTO_FREE char *path = moves_apply(&completion->moves, base_path);
	const struct stamp *seen = sides_stamp(sides, family->base_path);
	struct change change = { .kind = CHANGE_MODIFIED };
	struct node *node;

	if (!sides_shown(sides, base_path) ||
	    union_resolve(sides->jail, path, &node, &change.now) < 0 ||
	    union_resolve(sides->base, base_path, &node, &change.was) < 0 ||
	    change.now.st_ino != family->ino ||
	    (!family->unaltered && compare_files(sides, path, base_path)))
		return;
	if (seen)
		change.seen = *seen;
	change_append(completion->changed, &change, path, base_path, NULL);
}

static bool on_name(void *context, void *tag, const char *base_path)
{
	struct completion *completion = context;
	struct family *family = tag;

	if (family->missing > 0 && pathmap_add(&completion->known, base_path)) {
		list_name(completion, family, base_path);
		family->missing--;
		completion->missing--;
	}
	return completion->missing > 0;
}

/* The host may have lost the one name that we know, and the ledger then still has the inode. */
static void seek_names(struct completion *completion, struct kin_search *search,
		       struct family *family)
{
	const struct stamp *seen = sides_stamp(completion->sides, family->base_path);
	AUTO_FREE char *near = xstrdup(family->base_path);
	struct stat host;

	while (sides_stat_host(completion->sides, near, &host) < 0) {
		if (!seen || !near[1])
			return;
		path_climb(&near);
	}
	if (seen && !family->unaltered)
		host.st_ino = seen->ino;
	completion->missing += family->missing;
	kin_seek(search, &host, family->base_path, family);
}

size_t links_complete(struct sides *sides, struct comparison *comparison, bool whole)
{
	struct completion completion = { .sides = sides, .changed = &comparison->changed };
	struct kin_search search = { 0 };

	union_each_shared(sides->jail, add_shared, &completion);
	if (whole)
		add_twins(&completion);
	if (completion.count > 0)
		account(&completion, comparison);
	for (size_t i = 0; i < completion.count; i++) {
		struct family *family = &completion.families[i];

		if (family->missing > 0 && (!family->unaltered || (whole && family->listed)))
			seek_names(&completion, &search, family);
	}
	kin_find(&search, sides->lower_fds, sides->lower_count, on_name, &completion);

	while (completion.count > 0)
		free(completion.families[--completion.count].base_path);
	free(completion.families);
	pathmap_clear(&completion.known);
	moves_release(&completion.moves);
	return completion.missing;
}
