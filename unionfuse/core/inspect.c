/* What sets a union apart from its base. */
#include "common/alloc.h"
#include "common/io.h"
#include "unionfuse/core/listing.h"
#include "unionfuse/core/locate.h"

static int list_touched(struct unionfs *fs, struct node *dir, struct listing *listing)
{
	LOCKED(fs);
	AUTO_UNPIN struct handle *upper = NULL;

	if (!dir->dir || !dir->in_upper)
		return dir->dir ? 0 : -ENOTDIR;

	int rc = upper_directory(fs, dir, &upper);
	return rc < 0 ? rc : listing_add_upper(listing, upper->fd);
}

int union_each_touched(struct unionfs *fs, struct node *dir, name_visitor *visit, void *context)
{
	AUTO_LISTING struct listing *listing = listing_new();
	int rc = list_touched(fs, dir, listing);

	listing_merge(listing);
	for (size_t i = 0; rc == 0 && i < listing->count; i++)
		rc = visit(context, listed_name(listing, &listing->items[i]));
	return rc;
}

bool union_in_upper(struct unionfs *fs, struct node *node)
{
	LOCKED(fs);

	return node->in_upper;
}

char *union_base_path(struct unionfs *fs, struct node *dir)
{
	LOCKED(fs);

	return dir->dir && dir->dir->place ? place_path(dir->dir->place, NULL) : NULL;
}

static size_t list_shared(struct unionfs *fs, struct facts **shared)
{
	LOCKED(fs);
	size_t count = 0;

	for (struct record *at = fs->upper.index.by_upper; at; at = at->by_upper.next)
		if (is_shared(at) && !at->facts.tally)
			APPEND(*shared, count, at->facts);
	return count;
}

int union_each_shared(struct unionfs *fs, shared_visitor *visit, void *context)
{
	AUTO_FREE struct facts *shared = NULL;
	size_t count = list_shared(fs, &shared);
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < count; i++) {
		AUTO_FREE char *path = NULL;
		ssize_t length = read_file_at(fs->upper.extra_fd, found_file(shared[i].origin).text,
					      SIZE_MAX, &path);

		rc = length < 0 ? (int)length
				: visit(context, shared[i].origin, shared[i].base_links, path);
	}
	return rc;
}
