/*
 * A process-wide cache of open descriptors. The kernel may know millions of files and never says
 * which are open, so a descriptor is only ever a shortcut: its owner keeps a slot, and opens the
 * file again when the cache has emptied that slot. Thread-safe.
 */
#pragma once

#include "common/scope.h"

struct handle {
	int fd;
	unsigned pins;
	struct handle **slot;
	struct handle *prev, *next;
};

/* Size the cache by the descriptor limit. Best called before the process has threads. */
void handles_prepare(void);

/* The slot's handle, pinned so that it stays open, or NULL. */
struct handle *handle_find(struct handle **slot);

/* Take over `fd` and return it pinned. It replaces what the slot held. */
struct handle *handle_store(struct handle **slot, int fd);

/* Empty the slot. The descriptor closes when its last pin goes. */
void handle_clear(struct handle **slot);

void handle_unpin(struct handle **pinned);
#define AUTO_UNPIN AUTO(handle_unpin)
