#include "tests/twin/dice.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum {
	TRIES = 12,
	MAX_WEIGHT = 40,
};

/* Few, so that they collide. A longer length pads the name. */
static const struct name {
	const char *text;
	size_t length;
} names[] = {
	{ "a", 0 },
	{ "b", 0 },
	{ "c", 0 },
	{ ".wh.a", 0 },
	{ ".wh..wh.a", 0 },
	{ ".wh..wh..opq", 0 },
	{ ".wh.", 0 },
	{ "\xff\n %\\", 0 },
	{ "long", NAME_MAX - 3 },
	{ "long", NAME_MAX },
	{ ".wh.long", NAME_MAX },
};

/* SplitMix64. */
unsigned roll(struct dice *dice, unsigned sides)
{
	uint64_t mixed = dice->state += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
	return (unsigned)((mixed ^ mixed >> 31) % sides);
}

static char *write_name(char *start, const struct name *name)
{
	char *end = stpcpy(start, name->text);

	while (end < start + name->length)
		*end++ = 'x';
	*end = '\0';
	return end;
}

enum wish {
	FREE,
	TAKEN,
	DIRECTORY
};

/* Ends the path at `start` with some name, and says whether that is as wished. */
static bool roll_name(struct dice *dice, int root, const char *path, char *start, enum wish wish)
{
	for (int try = 0; try < TRIES; try++) {
		struct stat attributes;

		write_name(start, &PICK(names, roll(dice, UINT_MAX)));
		if (fstatat(root, path, &attributes, AT_SYMLINK_NOFOLLOW) < 0) {
			if (wish == FREE)
				return true;
		} else if (wish == TAKEN || (wish == DIRECTORY && S_ISDIR(attributes.st_mode))) {
			return true;
		}
	}
	return false;
}

void roll_path(struct dice *dice, int root, bool free_name, char path[PATH_SIZE])
{
	char *start = path;

	for (unsigned depth = roll(dice, MAX_DEPTH); depth > 0; depth--) {
		if (!roll_name(dice, root, path, start, DIRECTORY) && roll(dice, 20))
			break;
		start = stpcpy(start + strlen(start), "/");
	}
	if (roll(dice, 10) == 0)
		free_name = !free_name;
	/* An empty directory stands in for the entry that it lacks. */
	if (!roll_name(dice, root, path, start, free_name ? FREE : TAKEN) && start > path)
		start[-1] = '\0';
}

static const struct operation *roll_operation(struct dice *dice, unsigned traits)
{
	for (;;) {
		const struct operation *table =
			roll(dice, 2) ? path_operations : descriptor_operations;
		size_t count = 1;

		while (table[count].name)
			count++;

		const struct operation *operation = &table[roll(dice, (unsigned)count)];
		if ((operation->traits & traits) == traits &&
		    roll(dice, MAX_WEIGHT) < operation->weight)
			return operation;
	}
}

/* Mostly small, and often on either side of a page's edge. */
static size_t roll_size(struct dice *dice)
{
	switch (roll(dice, 8)) {
	case 0:
	case 1:
		return 0;
	case 2:
		return 4096 * (1 + roll(dice, 3)) + roll(dice, 3) - 1;
	case 3:
		return roll(dice, MAX_LENGTH);
	default:
		return roll(dice, 3000);
	}
}

static mode_t roll_mode(struct dice *dice, unsigned traits)
{
	mode_t mode = roll(dice, 4) ? roll(dice, 0100) : roll(dice, 010000);

	/* A server without privilege cannot read a base that is closed to its owner. */
	return (traits & BUILDS) || roll(dice, 4) ? mode | S_IRWXU : mode;
}

void roll_step(struct dice *dice, int root, unsigned traits, struct step *step)
{
	step->operation = roll_operation(dice, traits);
	roll_path(dice, root, step->operation->traits & NEW_PATH, step->path);
	roll_path(dice, root, step->operation->traits & NEW_OTHER_PATH, step->other_path);
	step->slot = roll(dice, SLOTS);
	step->other_slot = roll(dice, SLOTS);
	step->mode = roll_mode(dice, traits);
	step->offset = (off_t)roll_size(dice);
	step->length = roll_size(dice);
	step->variant = roll(dice, UINT_MAX);
}
