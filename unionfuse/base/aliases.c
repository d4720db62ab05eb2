#include "unionfuse/base/aliases.h"

#include <dirent.h>
#include <time.h>

#include "common/alloc.h"

/* Past this many, looking beside each file could cost more than the one search. */
#define MOST_NAMES_READ 100000

struct search {
	struct aliases *aliases;
	struct place *current, **pending;
	size_t pending_count;
};

static bool covered(const struct aliases *aliases, struct verdict verdict)
{
	return aliases->kind == PATH_HIDE ? verdict.secret && !verdict.named : verdict.read_only;
}

static bool worth_entering(const struct aliases *aliases, const struct match *match)
{
	return !match->verdict.sealed &&
	       (covered(aliases, match->verdict) || match_awaits(match, aliases->kind));
}

static int consider(void *context, const struct layer_entry *entry)
{
	struct search *search = context;
	struct aliases *aliases = search->aliases;
	AUTO(match_release) struct match match = match_step(&search->current->match, entry->name);
	struct base_file file = { 0 };

	if (entry->type != DT_DIR) {
		if (covered(aliases, match.verdict) && !entry->whiteout)
			APPEND(aliases->inos, aliases->count, entry->ino);
	} else if (worth_entering(aliases, &match) &&
		   layers_find(search->current, entry->name, &match, aliases->find_flags, &file) ==
			   0) {
		/* A directory comes up once for each layer that has it. */
		if (file.place && 2U * file.layer == entry->rank)
			APPEND(search->pending, search->pending_count, take_pointer(&file.place));
		place_drop(&file.place);
	}
	return 0;
}

static int compare_inos(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static void collect(struct aliases *aliases)
{
	struct search search = { .aliases = aliases };

	free(take_pointer(&aliases->inos));
	aliases->count = 0;
	aliases->collected = time(NULL);
	APPEND(search.pending, search.pending_count, place_hold(aliases->root));
	while (search.pending_count > 0) {
		search.current = search.pending[--search.pending_count];
		/* What we cannot list, the program cannot read by any name that we could learn. */
		(void)layers_scan(search.current, aliases->find_flags, consider, &search);
		place_drop(&search.current);
	}
	free(search.pending);
	if (aliases->inos)
		qsort(aliases->inos, aliases->count, sizeof(*aliases->inos), compare_inos);
}

struct siblings {
	struct aliases *aliases;
	const struct place *dir;
	const struct base_file *file;
	nlink_t uncovered;
};

static int count_sibling(void *context, const struct layer_entry *entry)
{
	struct siblings *siblings = context;

	if (++siblings->aliases->names_read > MOST_NAMES_READ)
		return -E2BIG;
	if (entry->ino != siblings->file->ino || entry->type == DT_DIR ||
	    entry->rank != 2U * siblings->file->layer)
		return 0;

	AUTO(match_release) struct match match = match_step(&siblings->dir->match, entry->name);
	siblings->uncovered += !covered(siblings->aliases, match.verdict);
	return 0;
}

/* Whether all of its links are here and no rule covers one, as with a system's perl and gunzip. */
static bool is_clear(struct aliases *aliases, struct place *dir, const struct base_file *file)
{
	struct stamp stamp = stamp_of(&file->st);
	struct siblings siblings = { aliases, dir, file, 0 };

	/* Unlike the host's, this number differs between filesystems. */
	stamp.ino = file->ino;
	for (size_t i = 0; i < aliases->cleared_count; i++)
		if (stamp_equal(&aliases->cleared[i], &stamp))
			return true;
	if (aliases->cleared_count == MOST_CLEARED ||
	    layers_scan(dir, aliases->find_flags, count_sibling, &siblings) < 0 ||
	    siblings.uncovered != file->st.st_nlink)
		return false;
	aliases->cleared[aliases->cleared_count++] = stamp;
	return true;
}

bool aliases_include(struct aliases *aliases, struct place *dir, const struct base_file *file)
{
	if (S_ISDIR(file->st.st_mode) || file->st.st_nlink < 2 ||
	    !worth_entering(aliases, &aliases->root->match))
		return false;

	pthread_mutex_lock(&aliases->lock);
	/* Making a link moves ctime, so an older file has no link that the set could lack. */
	if (aliases->collected
		    ? file->st.st_ctime >= aliases->collected && time(NULL) > aliases->collected
		    : !is_clear(aliases, dir, file))
		collect(aliases);

	bool included = aliases->inos && bsearch(&file->ino, aliases->inos, aliases->count,
						 sizeof(*aliases->inos), compare_inos);
	pthread_mutex_unlock(&aliases->lock);
	return included;
}
