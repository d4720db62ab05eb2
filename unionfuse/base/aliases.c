#include "unionfuse/base/aliases.h"

#include <dirent.h>
#include <time.h>

#include "common/alloc.h"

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

bool aliases_include(struct aliases *aliases, const struct base_file *file)
{
	if (S_ISDIR(file->st.st_mode) || file->st.st_nlink < 2 ||
	    !worth_entering(aliases, &aliases->root->match))
		return false;

	pthread_mutex_lock(&aliases->lock);
	/* Making a link moves ctime, so an older file has no link that the set could lack. */
	if (!aliases->collected ||
	    (file->st.st_ctime >= aliases->collected && time(NULL) > aliases->collected))
		collect(aliases);

	bool included = aliases->inos && bsearch(&file->ino, aliases->inos, aliases->count,
						 sizeof(*aliases->inos), compare_inos);
	pthread_mutex_unlock(&aliases->lock);
	return included;
}
