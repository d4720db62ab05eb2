/* Seeded choices. The same seed and the same tree give the same steps. */
#pragma once

#include "tests/twin/step.h"

struct dice {
	uint64_t state;
};

unsigned roll(struct dice *dice, unsigned sides);

/* A path that is likely to exist below `root`, or to be free there. */
void roll_path(struct dice *dice, int root, bool free_name, char path[PATH_SIZE]);

/* A step that has all of the `traits`, on paths that suit the tree at `root`. */
void roll_step(struct dice *dice, int root, unsigned traits, struct step *step);
