/*
 * union-twin steps|races|kills SEED COUNT [SERVER]
 *
 * Holds a mounted union against a plain copy of its base under random operations. It works in the
 * current directory, where a failure leaves both trees as they were.
 *
 * COUNT is split into rounds. Each has a new base, since random steps soon use one up, and the
 * next seed, so that it can be replayed alone.
 */
#include <err.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "common/scope.h"
#include "tests/twin/base.h"
#include "tests/twin/describe.h"
#include "tests/twin/rounds.h"

static const struct kind {
	const char *name;
	void (*play)(const struct round *round);
	unsigned per_round, trees;
} kinds[] = {
	{ "steps", round_of_steps, 2000, 1 },
	{ "races", round_of_races, 12000, RACERS + 1 },
	{ "kills", round_of_kills, 5, 1 },
};

static const struct kind *kind;
static struct round current;
static pid_t leader;

static void say_how_to_replay(int status, void *unused)
{
	(void)unused;
	if (status != EXIT_SUCCESS && getpid() == leader)
		warnx("replay with: union-twin %s %" PRIu64 " %u", kind->name, current.seed,
		      current.count);
}

static void play(void)
{
	base_clear();
	for (unsigned i = 0; i < kind->trees; i++)
		base_grow(tree_names[i], current.seed * kind->trees + i);

	AUTO_FREE char *before = base_describe();
	kind->play(&current);
	AUTO_FREE char *after = base_describe();
	AUTO_FREE char *difference = first_difference(before, after);
	if (difference)
		errx(EXIT_FAILURE, "the base has changed\n%s", difference);
}

static uint64_t parse_number(const char *text)
{
	char *end;
	uint64_t number = strtoull(text, &end, 10);

	if (end == text || *end)
		errx(EXIT_FAILURE, "%s is not a number", text);
	return number;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if ((argc == 4 || argc == 5) && strcmp(argv[1], kinds[i].name) == 0)
			kind = &kinds[i];
	if (!kind)
		errx(EXIT_FAILURE, "usage: union-twin steps|races|kills SEED COUNT [SERVER]");

	uint64_t count = parse_number(argv[3]);
	current.server = argc == 5 ? argv[4] : "unionfuse";
	current.seed = parse_number(argv[2]);
	leader = getpid();
	if (on_exit(say_how_to_replay, NULL) != 0)
		errx(EXIT_FAILURE, "cannot register an exit handler");
	for (uint64_t left = count; left > 0; left -= current.count, current.seed++) {
		current.count = (unsigned)MIN(left, kind->per_round);
		play();
	}
	printf("%" PRIu64 " %s agreed\n", count, kind->name);
	return EXIT_SUCCESS;
}
