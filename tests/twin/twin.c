#include "tests/twin/twin.h"

#include <err.h>
#include <stdarg.h>
#include <string.h>
#include <uthash.h>

#include "common/alloc.h"
#include "common/scope.h"

struct identity {
	ino_t plain, tested;
	UT_hash_handle hh;
};

struct result result_of(struct side *side, const struct step *step)
{
	struct result result = { 0 };
	struct outcome outcome = { .seen = fmemopen(result.seen, sizeof(result.seen) - 1, "w") };

	if (!outcome.seen)
		err(EXIT_FAILURE, "cannot open a stream");
	result.rc = step->operation->apply(side, step, &outcome);
	fclose(outcome.seen);
	result.ino = outcome.ino;
	result.newborn = outcome.newborn;
	return result;
}

static const char *verdict(const struct result *result)
{
	return result->rc < 0 ? strerrorname_np((int)-result->rc) : "ok";
}

void twin_fail(const struct twin *twin, const char *format, ...)
{
	va_list arguments;

	for (unsigned i = twin->steps > HISTORY ? twin->steps - HISTORY : 0; i < twin->steps; i++) {
		const struct past_step *past = &twin->history[i % HISTORY];

		fprintf(stderr, "%5u ", i + 1);
		step_print(stderr, &past->step);
		fprintf(stderr, " -> %s%.100s\n", verdict(&past->result), past->result.seen);
	}
	side_print(stderr, &twin->plain);
	va_start(arguments, format);
	verrx(EXIT_FAILURE, format, arguments);
}

struct twin *twin_new(const char *plain_path, const char *tested_path, uint64_t seed)
{
	struct twin *twin = xalloc(sizeof(*twin));

	twin->plain_path = plain_path;
	twin->tested_path = tested_path;
	twin->dice.state = seed;
	return twin;
}

void twin_free(struct twin *twin)
{
	struct identity *identity = twin->identities;

	HASH_CLEAR(hh, twin->identities);
	while (identity) {
		struct identity *next = identity->hh.next;

		free(identity);
		identity = next;
	}
	free(twin);
}

void twin_open(struct twin *twin)
{
	side_open(&twin->plain, twin->plain_path);
	side_open(&twin->tested, twin->tested_path);
}

void twin_close(struct twin *twin)
{
	side_close(&twin->plain);
	side_close(&twin->tested);
}

/* Returns where the file's number in the tested tree is kept: 0 until it has been seen there. */
static ino_t *tested_ino(struct twin *twin, ino_t plain)
{
	struct identity *identity;

	HASH_FIND(hh, twin->identities, &plain, sizeof(plain), identity);
	if (!identity) {
		identity = xalloc(sizeof(*identity));
		identity->plain = plain;
		HASH_ADD(hh, twin->identities, plain, sizeof(plain), identity);
	}
	return &identity->tested;
}

static bool keeps_identity(struct twin *twin, ino_t plain, ino_t tested)
{
	ino_t *known = tested_ino(twin, plain);

	if (!*known)
		*known = tested;
	return *known == tested;
}

const struct step *twin_roll(struct twin *twin, unsigned traits)
{
	struct past_step *past = &twin->history[twin->steps++ % HISTORY];

	roll_step(&twin->dice, twin->plain.root, traits, &past->step);
	past->result = (struct result){ .rc = -ECANCELED };
	return &past->step;
}

const struct result *twin_follow(struct twin *twin)
{
	struct past_step *past = &twin->history[(twin->steps - 1) % HISTORY];

	past->result = result_of(&twin->plain, &past->step);
	/* The plain tree may give a dead file's number to a new one. */
	if (past->result.newborn)
		*tested_ino(twin, past->result.ino) = 0;
	return &past->result;
}

void twin_step(struct twin *twin, unsigned traits)
{
	struct result found = result_of(&twin->tested, twin_roll(twin, traits));
	const struct result *expected = twin_follow(twin);

	if (found.rc != expected->rc || strcmp(found.seen, expected->seen) != 0)
		twin_fail(twin,
			  "in %s the last step differs\n  expected: %s %ld%s\n  found:    %s %ld%s",
			  twin->tested_path, verdict(expected), expected->rc, expected->seen,
			  verdict(&found), found.rc, found.seen);
	if (expected->ino && !keeps_identity(twin, expected->ino, found.ino))
		twin_fail(twin, "the last step found its file under another inode number");
}

char *twin_difference(struct twin *twin, enum detail detail)
{
	AUTO(description_release)
	struct description expected = describe_tree(twin->plain_path, detail);
	AUTO(description_release)
	struct description found = describe_tree(twin->tested_path, detail);
	char *difference = first_difference(expected.text, found.text);

	for (size_t i = 0; !difference && i < expected.count; i++)
		if (!keeps_identity(twin, expected.inodes[i], found.inodes[i]))
			difference = xformat("  entry %zu has another inode number", i + 1);
	return difference;
}

void twin_compare(struct twin *twin, enum detail detail, const char *moment)
{
	AUTO_FREE char *difference = twin_difference(twin, detail);

	if (difference)
		twin_fail(twin, "%s differs %s\n%s", twin->tested_path, moment, difference);
}
