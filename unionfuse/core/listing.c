#include "unionfuse/core/listing.h"

#include <string.h>

#include "common/alloc.h"
#include "unionfuse/hash.h"
#include "unionfuse/upper/names.h"

enum {
	RANK_UPPER,
	RANK_WHITEOUT,
	RANK_BASE
};

struct listing *listing_new(void)
{
	return listing_hold(xalloc(sizeof(struct listing)));
}

struct listing *listing_hold(struct listing *listing)
{
	listing->references++;
	return listing;
}

void listing_drop(struct listing **listing)
{
	struct listing *dropped = take_pointer(listing);

	if (!dropped || --dropped->references > 0)
		return;
	free(dropped->items);
	free(dropped->names);
	free(dropped);
}

static int add(struct listing *listing, const char *name, struct listed item)
{
	size_t size = strlen(name) + 1;

	if (listing->names_length + size > listing->names_capacity) {
		listing->names_capacity = 2 * (listing->names_capacity + NAME_MAX + 1);
		listing->names = xrealloc(listing->names, listing->names_capacity, 1);
	}
	memcpy(listing->names + listing->names_length, name, size);
	item.name_offset = listing->names_length;
	item.cookie = (off_t)(hash_text(name) >> 2) + FIRST_COOKIE;
	listing->names_length += size;
	APPEND(listing->items, listing->count, item);
	return 0;
}

static int add_upper(void *listing, const char *name, unsigned char type, bool whiteout)
{
	return add(listing, name,
		   (struct listed){ .rank = whiteout ? RANK_WHITEOUT : RANK_UPPER,
				    .type = type,
				    .absent = whiteout });
}

static int add_base(void *listing, const struct layer_entry *entry)
{
	return add(listing, entry->name,
		   (struct listed){ .ino = entry->ino,
				    .rank = (uint16_t)(RANK_BASE + entry->rank),
				    .type = entry->type,
				    .absent = entry->whiteout });
}

int listing_add_upper(struct listing *listing, int dir_fd)
{
	return scan_spelled(dir_fd, add_upper, listing);
}

int listing_add_base(struct listing *listing, struct base *base, struct place *dir)
{
	return base_scan(base, dir, add_base, listing);
}

static int compare_names(const struct listed *a, const struct listed *b,
			 const struct listing *listing)
{
	if (a->cookie != b->cookie)
		return a->cookie < b->cookie ? -1 : 1;
	return strcmp(listed_name(listing, a), listed_name(listing, b));
}

static int compare_items(const void *left, const void *right, void *listing)
{
	const struct listed *a = left, *b = right;
	int order = compare_names(a, b, listing);

	return order ? order : a->rank - b->rank;
}

void listing_merge(struct listing *listing)
{
	struct listed *items = listing->items;
	size_t kept = 0;

	if (!items)
		return;
	qsort_r(items, listing->count, sizeof(*items), compare_items, listing);
	for (size_t i = 0; i < listing->count; i++)
		if (kept == 0 || compare_names(&items[kept - 1], &items[i], listing) != 0)
			items[kept++] = items[i];
	listing->count = kept;
}

size_t listing_seek(const struct listing *listing, off_t cookie)
{
	size_t low = 0, high = listing->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (listing->items[middle].cookie <= cookie)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
