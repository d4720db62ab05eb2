#include "tracer/tally.h"

#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"

/* More than there are system calls, and few enough to search in less time than a stop takes. */
enum {
	MAX_ITEMS = 1000
};

void tally_add(struct tally *tally, const char *text)
{
	for (size_t i = 0; i < tally->count; i++) {
		if (strcmp(tally->items[i].text, text) == 0) {
			tally->items[i].count++;
			return;
		}
	}
	if (tally->count == MAX_ITEMS)
		tally->dropped++;
	else
		APPEND(tally->items, tally->count, (struct tally_item){ xstrdup(text), 1 });
}

void tally_release(struct tally *tally)
{
	for (size_t i = 0; i < tally->count; i++)
		free(tally->items[i].text);
	free(tally->items);
}
