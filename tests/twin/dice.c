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

static void write_name(char *start, const struct name *name)
{
	char *end = stpcpy(start, name->text);

	while (end < start + name->length)
		*end++ = 'x';
	*end = '\0';
}

static bool is_as_wished(int root, const char *path, enum wish wish)
{
	struct stat attributes;

	if (fstatat(root, path, &attributes, AT_SYMLINK_NOFOLLOW) < 0)
		return wish == FREE_NAME;
	return wish == TAKEN_NAME || (wish == DIRECTORY && S_ISDIR(attributes.st_mode)) ||
	       (wish == REGULAR_FILE && S_ISREG(attributes.st_mode));
}

/* Ends the path at `start` with some name, and says whether that is as wished. */
static bool roll_name(struct dice *dice, int root, const char *path, char *start, enum wish wish)
{
	for (int try = 0; try < TRIES; try++) {
		write_name(start, &PICK(names, roll(dice, UINT_MAX)));
		if (is_as_wished(root, path, wish))
			return true;
	}
	return false;
}

void roll_path(struct dice *dice, int root, enum wish wish, char path[PATH_SIZE])
{
	char *start = path;

	for (unsigned depth = roll(dice, MAX_DEPTH); depth > 0; depth--) {
		if (!roll_name(dice, root, path, start, DIRECTORY) && roll(dice, 20))
			break;
		start = stpcpy(start + strlen(start), "/");
	}
	if (roll(dice, 10) == 0)
		wish = wish == FREE_NAME ? TAKEN_NAME : FREE_NAME;
	/* A directory stands in for the entry that it lacks. */
	if (!roll_name(dice, root, path, start, wish) && start > path)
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

static enum wish wish_for_path(unsigned traits)
{
	if (traits & NEW_PATH)
		return FREE_NAME;
	if (traits & ON_DIRECTORY)
		return DIRECTORY;
	return traits & ON_FILE ? REGULAR_FILE : TAKEN_NAME;
}

void roll_step(struct dice *dice, int root, unsigned traits, struct step *step)
{
	step->operation = roll_operation(dice, traits);
	roll_path(dice, root, wish_for_path(step->operation->traits), step->path);
	roll_path(dice, root, step->operation->traits & NEW_OTHER_PATH ? FREE_NAME : TAKEN_NAME,
		  step->other_path);
	step->slot = roll(dice, SLOTS);
	step->other_slot = roll(dice, SLOTS);
	step->mode = roll_mode(dice, traits);
	step->offset = (off_t)roll_size(dice);
	step->length = roll_size(dice);
	step->variant = roll(dice, UINT_MAX);
}
