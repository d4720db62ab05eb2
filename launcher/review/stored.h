/* A stored jail as a command sees it, whether its files are on disk or with a running server. */
#pragma once

#include "launcher/jail/started.h"
#include "launcher/review/sides.h"
#include "launcher/store.h"

struct stored {
	struct store *store;
	bool started;
	/* Only when it is started. */
	struct started server;
	struct jail_files files;
};

#define AUTO_STORED(name) AUTO(stored_close) struct stored name = { 0 }

/* Each records the error. The caller closes the zeroed `jail` in any case. */
int stored_open(struct stored *jail, const char *name, enum store_access access);

/* A new, empty jail, open for exclusive access. If `name` is taken, a number is added to it. */
int stored_create_like(struct stored *jail, const char *name, const struct view *view);

/* The same under exactly this name, or -EEXIST. */
int stored_create(struct stored *jail, const char *name, const struct view *view);

/* Drop what the jail holds at and below these paths. It takes exclusive access. */
int stored_reset(const struct stored *jail, char *const *paths, size_t count);

void stored_close(struct stored *jail);
