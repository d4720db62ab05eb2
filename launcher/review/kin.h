/*
 * Finding the other names of files with several hard links. No filesystem can list them, but they
 * are mostly close to the name that we know, so the search spreads outward from there, and gives up
 * after a fixed number of entries.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "common/pathmap.h"

/* Our own directories on the host, which a search never enters, begin with this. */
#define VAULT_PREFIX ".unionjail-"

/* It starts out zeroed. */
struct kin_search {
	struct pathmap sought, devices, visited;
	char **queue;
	size_t count;
};

/* Look for the file with these host attributes, starting beside `near`. `tag` is not NULL. */
void kin_seek(struct kin_search *search, const struct stat *file, const char *near, void *tag);

/* Called with each name of a file that is sought. Returns false when no more are needed. */
typedef bool kin_visitor(void *context, void *tag, const char *path);

/* Search the trees below `root_fds`, as if they were one, and release the search. */
void kin_find(struct kin_search *search, const int *root_fds, size_t root_count, kin_visitor *visit,
	      void *context);
