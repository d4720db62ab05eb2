/*
 * The lower layers merged into one tree, with no regard yet to what the rules hide. Nothing here
 * opens a file for writing or follows a link. Any call may block on a slow filesystem, so none is
 * made with the union's lock held.
 */
#pragma once

#include <sys/stat.h>

#include "unionfuse/base/place.h"

struct base_file {
	/* The host's own. */
	struct stat st;
	/* Its number in the union. With `born`, its birth time hashed, it names the file for good.
	 */
	uint64_t ino;
	uint32_t born;
	uint16_t layer;
	struct verdict verdict;
	/* Of a directory that layers_find() found. Owned. */
	struct place *place;
};

enum find_flags {
	/* Obey the whiteouts and opaque marks of unpacked image layers. */
	FIND_IMAGE_MARKS = 1,
	/* Ask no network filesystem; -EXDEV for a mount point whose attributes may be stale then.
	 */
	FIND_WITHOUT_WAITING = 2,
};

/* Takes over `match`. */
int layers_root(const int *fds, size_t count, struct match *match, unsigned flags,
		struct place **root);

/* Takes over `match` if the file is a directory. */
int layers_find(struct place *dir, const char *name, struct match *match, unsigned flags,
		struct base_file *file);

/* The attributes of `name` in one layer of `dir`. An empty name is `dir` itself. */
int layers_stat(struct place *dir, unsigned layer, const char *name, struct base_file *file);

/* The same for a descriptor of that file. */
int layers_stat_open(struct place *dir, unsigned layer, const char *name, int fd,
		     struct base_file *file);

/* Open a regular file for reading, and say which it is. -ESTALE if it is something else now. */
int layers_open(struct place *dir, unsigned layer, const char *name, struct base_file *file);

struct layer_entry {
	const char *name;
	uint64_t ino;
	unsigned char type;
	/* An entry hides those of the same name with a higher rank. */
	unsigned rank;
	/* It only hides. */
	bool whiteout;
};

typedef int layer_visitor(void *context, const struct layer_entry *entry);

/* Each entry of each layer of `dir`, unmerged. Ranks start at 0. */
int layers_scan(struct place *dir, unsigned flags, layer_visitor *visit, void *context);
