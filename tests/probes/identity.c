/*
 * identity SEED ROUNDS: each round is a child that changes its ids at random, printing each result
 * and the ids that follow. Half way it forks and executes itself. Real root is the oracle.
 */
#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	STEPS = 6
};

static unsigned long state;

static unsigned draw(unsigned bound)
{
	state = state * 6364136223846793005UL + 1442695040888963407UL;
	return (unsigned)(state >> 33) % bound;
}

static unsigned some_id(void)
{
	static const unsigned ids[] = { 0, 0, 101, 102, -1U, -1U };

	return ids[draw(sizeof(ids) / sizeof(*ids))];
}

static void print_ids(void)
{
	unsigned user[3], group[3], groups[4];
	int count = getgroups(4, groups);

	if (getresuid(user, user + 1, user + 2) < 0 || getresgid(group, group + 1, group + 2) < 0)
		exit(1);
	printf(" uid %u %u %u %u %u %ld", getuid(), geteuid(), user[0], user[1], user[2],
	       syscall(SYS_setfsuid, -1));
	printf(" gid %u %u %u %u %u %ld", getgid(), getegid(), group[0], group[1], group[2],
	       syscall(SYS_setfsgid, -1));
	printf(" groups %d %u\n", count, count > 0 ? groups[count - 1] : 0);
}

static void wander(void)
{
	static const long calls[] = { SYS_setuid,   SYS_setgid,	   SYS_setreuid,
				      SYS_setregid, SYS_setresuid, SYS_setresgid,
				      SYS_setfsuid, SYS_setfsgid,  SYS_setgroups };

	for (int step = 0; step < STEPS; step++) {
		long call = calls[draw(sizeof(calls) / sizeof(*calls))];
		unsigned a = some_id(), b = some_id(), c = some_id();
		long result = call == SYS_setgroups ? setgroups(draw(4), (gid_t[]){ 7, 8, 9 })
						    : syscall(call, a, b, c);

		printf("%ld(%d, %d, %d) = %ld %s:", call, (int)a, (int)b, (int)c, result,
		       result < 0 ? strerrorname_np(errno) : "");
		print_ids();
	}
	fflush(stdout);
}

/* True in the child. The parent waits for it first. */
static int in_child(void)
{
	int status;
	pid_t child = fork();

	if (child != 0 && (waitpid(child, &status, 0) != child || status != 0))
		exit(1);
	return child == 0;
}

int main(int argc, char **argv)
{
	char seed[32];

	if (argc < 2)
		return 2;
	state = strtoul(argv[1], NULL, 10);
	if (argc == 2) {
		print_ids();
		wander();
		return 0;
	}
	for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
		state = draw(-1U);
		if (!in_child())
			continue;
		if (setgroups(0, NULL) < 0)
			return 1;
		wander();
		snprintf(seed, sizeof(seed), "%lu", state);
		return in_child() ? execl("/proc/self/exe", argv[0], seed, NULL) : 0;
	}
	return 0;
}
