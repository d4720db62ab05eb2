/* Seeded choices. The same seed and the same tree give the same steps. */
#pragma once

#include "tests/twin/step.h"

struct dice {
	uint64_t state;
};

enum wish {
	FREE_NAME,
	TAKEN_NAME,
	DIRECTORY,
	REGULAR_FILE,
};

unsigned roll(struct dice *dice, unsigned sides);

/* A path below `root` that is likely to be as wished. */
void roll_path(struct dice *dice, int root, enum wish wish, char path[PATH_SIZE]);

/* A step that has all of the `traits`, on paths that suit the tree at `root`. */
void roll_step(struct dice *dice, int root, unsigned traits, struct step *step);
