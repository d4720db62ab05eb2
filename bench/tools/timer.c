/*
 * bench-timer COMMAND [ARG]...
 *
 * Runs it, then prints the nanoseconds that it took as a last line. Inside a jail, this times a
 * workload apart from the jail's start-up.
 */
#include <err.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/units.h"

int main(int argc, char **argv)
{
	uint64_t start = monotonic_now();
	pid_t pid;
	int status;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: bench-timer COMMAND [ARG]...");

	int cause = posix_spawnp(&pid, argv[1], NULL, NULL, argv + 1, environ);
	if (cause)
		errx(EXIT_FAILURE, "cannot run %s: %s", argv[1], strerror(cause));
	if (waitpid(pid, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot wait");
	printf("\n%" PRIu64 "\n", monotonic_now() - start);
	return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
