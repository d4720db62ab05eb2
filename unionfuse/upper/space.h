/*
 * How much the upper layer may still grow. Deleting a base file takes room too, so growth stops a
 * little before the filesystem is full; and it stops at the user's limit, if there is one.
 * Thread-safe.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct space {
	int fd;
	/* tmpfs takes no blocks for names, so it needs no reserve of them. */
	bool in_memory;
	uint64_t limit;
	/* Counted only under a limit, from the first growth on. */
	_Atomic int64_t used;
	atomic_bool measured;
	/* What may be used up before the filesystem is asked again: a small part of what it had. */
	_Atomic int64_t slack;
};

int space_open(struct space *space, int upper_fd, uint64_t limit);

/* Count what the layer holds, if that is due. Nothing may be renamed in it meanwhile. */
int space_measure(struct space *space);

/* How many more bytes of data there is room for. */
uint64_t space_for_data(struct space *space);

/* The same, for a write of `bytes`: any result from `bytes` up says only that they fit. */
uint64_t space_claim(struct space *space, uint64_t bytes);

/* 0 if there is room for one more name that holds `bytes`, else -ENOSPC. */
int space_for_entry(struct space *space, uint64_t bytes);

/* What one file counts for. */
int64_t space_cost(const struct stat *st);
void space_charge(struct space *space, int64_t bytes);
