/* Two trees that take the same steps and must never differ. A difference ends the process. */
#pragma once

#include "common/error.h"
#include "tests/twin/describe.h"
#include "tests/twin/dice.h"

enum {
	HISTORY = 25
};

struct result {
	long rc;
	char seen[1024];
	ino_t ino;
	bool newborn;
};

struct twin {
	/* The plain tree says what is right. */
	const char *plain_path, *tested_path;
	struct side plain, tested;
	struct dice dice;
	/* The tested tree's inode number for each of the plain tree's. */
	struct identity *identities;
	struct past_step {
		struct step step;
		struct result result;
	} history[HISTORY];
	unsigned steps;
};

struct result result_of(struct side *side, const struct step *step);

/* The trees are closed at first. */
struct twin *twin_new(const char *plain_path, const char *tested_path, uint64_t seed);
void twin_free(struct twin *twin);

/* Closing lets go of every descriptor and mapping, as an unmount requires. */
void twin_open(struct twin *twin);
void twin_close(struct twin *twin);

/* Roll the next step. It stays valid for HISTORY more. */
const struct step *twin_roll(struct twin *twin, unsigned traits);

/* Apply the latest step to the plain tree. */
const struct result *twin_follow(struct twin *twin);

/* Roll a step, apply it to both trees and compare. */
void twin_step(struct twin *twin, unsigned traits);

/* How the whole trees differ, for the caller to free, or NULL. */
char *twin_difference(struct twin *twin, enum detail detail);
void twin_compare(struct twin *twin, enum detail detail, const char *moment);

/* Print the last steps, the open files and the message, and exit. */
_Noreturn void twin_fail(const struct twin *twin, const char *format, ...) PRINTF_LIKE(2);
