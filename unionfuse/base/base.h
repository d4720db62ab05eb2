/* The base as the union may see it: the merged lower layers, less what the rules hide. */
#pragma once

#include "unionfuse/base/aliases.h"
#include "unionfuse/union.h"

struct base {
	int *fds;
	size_t count;
	unsigned find_flags;
	bool closed_is_empty;
	struct pattern *patterns;
	struct place *root;
	struct aliases hidden, read_only;
};

int base_open(const struct union_config *config, struct base *base);
void base_close(struct base *base);

enum {
	/* What base_find() returns for a file that exists and that a rule hides. */
	BASE_HIDDEN = 1
};

/* Sets `file->verdict` whatever the result. `flags` may be FIND_WITHOUT_WAITING. */
int base_find(struct base *base, struct place *dir, const char *name, unsigned flags,
	      struct base_file *file);

/* The directory at an absolute path, or NULL if there is none to see. */
int base_walk(struct base *base, const char *path, struct place **result);

/* As layers_scan(). Only base_find() has the last word on an entry with several links. */
int base_scan(struct base *base, struct place *dir, layer_visitor *visit, void *context);
