/* One random operation, and a tree to which it can be applied. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

enum {
	SLOTS = 8,
	MAPPINGS = 2,
	MAX_DEPTH = 5,
	PATH_SIZE = MAX_DEPTH * 258,
	/* Also the size of a mapping. */
	MAX_LENGTH = 1 << 17,
	/* Each time that a step sets lies before this second, and the clock is past it. */
	CHOSEN_TIMES_END = 1500000000,
};

#define PICK(array, number) ((array)[(number) % (sizeof(array) / sizeof((array)[0]))])

/* A tree, and what a process holds open in it. */
struct side {
	int root;
	int files[SLOTS];
	struct mapping {
		char *bytes;
		int fd;
	} mappings[MAPPINGS];
};

struct step {
	const struct operation *operation;
	char path[PATH_SIZE], other_path[PATH_SIZE];
	unsigned slot, other_slot;
	mode_t mode;
	off_t offset;
	size_t length;
	/* Chooses among the operation's flags, names and values. */
	unsigned variant;
};

/* What a step observed, beside its result. */
struct outcome {
	FILE *seen;
	/* The file that it met, or 0, and whether it may just have been made. */
	ino_t ino;
	bool newborn;
};

enum trait {
	/* `path`, or `other_path`, is more often a free name than a taken one. */
	NEW_PATH = 1,
	NEW_OTHER_PATH = 2,
	/* It leaves nothing open, and makes one change that a crash must not tear. */
	ATOMIC = 4,
	/* It adds to a tree, so a base is built from it. */
	BUILDS = 8,
	/* `path` is more often a directory, or a regular file. */
	ON_DIRECTORY = 16,
	ON_FILE = 32,
};

struct operation {
	const char *name;
	/* Returns what the call returned, or a negative errno. */
	long (*apply)(struct side *side, const struct step *step, struct outcome *outcome);
	unsigned weight, traits;
};

/* Each ends with an entry that has no name. */
extern const struct operation path_operations[], descriptor_operations[];

/* The step's data: `length` bytes that depend on `variant` alone. */
const char *step_bytes(const struct step *step);

/* Two times for utimensat, of which either may be UTIME_NOW or UTIME_OMIT. */
void step_times(const struct step *step, struct timespec times[2]);

const char *step_xattr_name(const struct step *step);
void step_print(FILE *out, const struct step *step);

void side_print(FILE *out, const struct side *side);
void side_open(struct side *side, const char *path);

/* Never blocks on a FIFO. Returns a negative errno on failure. */
int side_open_file(struct side *side, const char *path, int flags, mode_t mode);
void mapping_release(struct mapping *mapping);
void side_close(struct side *side);
