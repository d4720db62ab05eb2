/* A stored jail's description of itself: the file `jail`, which carries the format's version. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "unionfuse/rules.h"

/* What a jail's programs were shown. With an upper layer and a ledger it is the whole jail. */
struct view {
	/* Absolute host paths, the last on top. None: the host's root. */
	char **bases;
	size_t base_count;
	/* As in `union_config`. The rules are all that were in force, the defaults included. */
	bool image_layers, own_files_only, one_owner;
	struct path_rule *rules;
	size_t rule_count;
};

/* Both record the error. A view that was read must be released, even after a failure. */
int view_read(int jail_fd, struct view *view);
int view_write(int jail_fd, const struct view *view);
void view_release(struct view *view);

/* The layers by position, the last on top. Here the host's root is a layer like any other. */
size_t view_layer_count(const struct view *view);
const char *view_layer(const struct view *view, size_t index);
