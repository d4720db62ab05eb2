#include "tests/twin/rounds.h"

#include <err.h>
#include <string.h>
#include <sys/wait.h>

#include "common/scope.h"
#include "tests/twin/mount.h"
#include "tests/twin/twin.h"

enum {
	/* One step in so many is followed by this. */
	REMOUNT_ODDS = 400,
	DROP_ODDS = 50,
	COMPARE_ODDS = 300,
	MAX_LIFE_MICROSECONDS = 6000,
	MAX_STEPS_TO_DEATH = 1000000,
};

const char *const tree_names[] = { "0", "1", "2", "3", "4", "5", "shared" };

void round_of_steps(const struct round *round)
{
	struct twin *twin = twin_new("plain/0", "mnt/0", round->seed);

	mount_start(round->server);
	twin_open(twin);
	while (twin->steps < round->count) {
		twin_step(twin, 0);
		if (roll(&twin->dice, DROP_ODDS) == 0)
			mount_drop_caches();
		if (roll(&twin->dice, COMPARE_ODDS) == 0)
			twin_compare(twin, WITH_CHOSEN_TIMES, "between two steps");
		if (roll(&twin->dice, REMOUNT_ODDS) == 0) {
			twin_close(twin);
			mount_stop();
			mount_start(round->server);
			twin_open(twin);
		}
	}
	twin_close(twin);
	twin_compare(twin, WITH_CHOSEN_TIMES, "at the end");
	mount_stop();
	mount_start(round->server);
	twin_compare(twin, WITH_CHOSEN_TIMES, "after the last remount");
	mount_stop();
	twin_free(twin);
}

static bool server_is_gone(long rc)
{
	return rc == -ENOTCONN || rc == -ECONNABORTED;
}

/* No race between callers makes a plain directory answer so. */
static bool is_server_fault(long rc)
{
	return server_is_gone(rc) || rc == -EIO || rc == -ESTALE || rc == -EXDEV || rc == -EMFILE ||
	       rc == -ENOSYS;
}

static void race_blindly(struct side *shared, struct dice *dice)
{
	struct step step;

	roll_step(dice, shared->root, 0, &step);

	long rc = result_of(shared, &step).rc;
	if (is_server_fault(rc)) {
		step_print(stderr, &step);
		fputc('\n', stderr);
		errx(EXIT_FAILURE, "that step in mnt/shared gave %s", strerrorname_np((int)-rc));
	}
}

static struct twin *racer_new(const struct round *round, unsigned number)
{
	static char plain[16], tested[16];

	snprintf(plain, sizeof(plain), "plain/%s", tree_names[number]);
	snprintf(tested, sizeof(tested), "mnt/%s", tree_names[number]);
	return twin_new(plain, tested, round->seed * RACERS + number);
}

static _Noreturn void race(const struct round *round, unsigned number)
{
	struct twin *twin = racer_new(round, number);
	struct dice dice = { ~twin->dice.state };
	struct side shared;

	twin_open(twin);
	side_open(&shared, "mnt/shared");
	while (twin->steps < round->count / RACERS / 2) {
		twin_step(twin, 0);
		race_blindly(&shared, &dice);
		if (roll(&dice, DROP_ODDS * RACERS) == 0)
			mount_drop_caches();
	}
	twin_compare(twin, WITH_CHOSEN_TIMES, "at the end");
	exit(EXIT_SUCCESS);
}

void round_of_races(const struct round *round)
{
	pid_t racers[RACERS];
	bool passed = true;

	mount_start(round->server);
	for (unsigned i = 0; i < RACERS; i++) {
		racers[i] = fork();
		if (racers[i] < 0)
			err(EXIT_FAILURE, "cannot fork");
		if (racers[i] == 0)
			race(round, i);
	}
	for (unsigned i = 0; i < RACERS; i++) {
		int status;

		passed &= waitpid(racers[i], &status, 0) == racers[i] && status == 0;
	}
	if (!passed)
		errx(EXIT_FAILURE, "a racer failed");

	AUTO(description_release) struct description warm = describe_tree("mnt", WITH_EXACT_TIMES);
	mount_stop();
	mount_start(round->server);
	AUTO(description_release) struct description cold = describe_tree("mnt", WITH_EXACT_TIMES);
	mount_stop();

	AUTO_FREE char *difference = first_difference(warm.text, cold.text);
	if (difference)
		errx(EXIT_FAILURE, "a remount changed what the racers left\n%s", difference);
}

/* Leaves the step that met the server's death as the latest, and the plain tree without it. */
static void step_to_death(struct twin *twin)
{
	for (int i = 0; i < MAX_STEPS_TO_DEATH; i++) {
		long rc = result_of(&twin->tested, twin_roll(twin, ATOMIC)).rc;

		if (server_is_gone(rc))
			return;
		if (twin_follow(twin)->rc != rc)
			twin_fail(twin, "the last step gave %ld", rc);
	}
	twin_fail(twin, "the server outlived its SIGKILL");
}

/* This asks more than fsync promises: every step that returned must be there. */
void round_of_kills(const struct round *round)
{
	struct twin *twin = twin_new("plain/0", "mnt/0", round->seed);

	mount_start(round->server);
	for (unsigned i = 0; i < round->count; i++) {
		twin_open(twin);
		mount_kill_after(roll(&twin->dice, MAX_LIFE_MICROSECONDS));
		step_to_death(twin);
		side_close(&twin->tested);
		mount_await_kill();
		mount_start(round->server);

		AUTO_FREE char *without = twin_difference(twin, AFTER_A_CRASH);
		if (without)
			twin_follow(twin);
		AUTO_FREE char *with = without ? twin_difference(twin, AFTER_A_CRASH) : NULL;
		if (with)
			twin_fail(twin, "a kill tore the last step. Without it:\n%s\nWith it:\n%s",
				  without, with);
		side_close(&twin->plain);
	}
	mount_stop();
	twin_free(twin);
}
