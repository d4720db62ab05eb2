/* The kinds of round. Each finds its base grown and nothing mounted, and leaves nothing mounted. */
#pragma once

#include <stdint.h>

struct round {
	const char *server;
	uint64_t seed;
	/* Steps, or kills. */
	unsigned count;
};

/* The trees that a base has at its top. */
enum {
	RACERS = 6
};
extern const char *const tree_names[RACERS + 1];

/* One process on the first tree, with remounts and dropped caches between its steps. */
void round_of_steps(const struct round *round);

/* A process for each tree but the last, in which all of them race with no oracle. */
void round_of_races(const struct round *round);

/* The server is killed during steps on the first tree. Each must show whole or not at all. */
void round_of_kills(const struct round *round);
