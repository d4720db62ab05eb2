/* Making a file of any kind in the upper layer, in place or aside. */
#pragma once

#include "unionfuse/core/locate.h"

struct made {
	/* Of a regular file: open for reading and writing. Otherwise -1. */
	int fd;
	/* The file's own attributes. */
	struct stat st;
};

/* `target` is for a symbolic link. Needs no lock. */
int make_file(struct unionfs *fs, const struct spot *spot, mode_t mode, const char *target,
	      struct made *made);

/* A file in the stage, which the scope discards unless it is published or a node takes it. */
struct staged {
	struct unionfs *fs;
	uint32_t number;
	struct spot spot;
	struct made made;
	struct record *record;
};

/* Only reserves the name. */
struct staged staged_new(struct unionfs *fs);
void staged_release(struct staged *staged);
#define AUTO_STAGED AUTO(staged_release)

/* Move it to `spot`, where nothing may be. */
int staged_publish(struct staged *staged, const struct spot *spot);

/* Make `node` stand for the file. It keeps the staged name, if that is still there. */
void staged_become(struct staged *staged, struct node *node);

/* 0 if the upper layer has room for one more file, of `bytes`. */
int check_room(struct unionfs *fs, uint64_t bytes);

/* A change to a name that is spelled one level down must still move its directory's times. */
int touch_if_escaped(const struct spot *spot, const char *name);
