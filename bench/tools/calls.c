/*
 * bench-calls THREADS MILLISECONDS
 *
 * Makes one cheap system call, lseek(fd, 7, SEEK_SET), over and over. Nothing else in the process
 * makes that call, and its result shows whether it was denied, faked or rewritten. Prints that
 * result, the number of calls and the nanoseconds that they took.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "bench/tools/tool.h"
#include "common/scope.h"
#include "common/units.h"

enum {
	OFFSET = 7,
	CALLS_PER_LOOK_AT_THE_CLOCK = 64,
	MAX_THREADS = 64,
};

struct caller {
	pthread_t thread;
	long result;
	uint64_t calls;
};

static uint64_t deadline;

static void *make_calls(void *context)
{
	struct caller *caller = context;
	AUTO_CLOSE int fd = memfd_create("calls", MFD_CLOEXEC);
	uint64_t calls = 1;

	if (fd < 0)
		err(EXIT_FAILURE, "cannot make a file");
	/* strace stops a new thread at every call, until it has made one that the filter names. */
	getppid();

	long first = SYS(syscall(SYS_lseek, fd, (long)OFFSET, SEEK_SET));
	do {
		for (int i = 0; i < CALLS_PER_LOOK_AT_THE_CLOCK; i++, calls++)
			if (SYS(syscall(SYS_lseek, fd, (long)OFFSET, SEEK_SET)) != first)
				errx(EXIT_FAILURE, "two calls gave different results");
	} while (monotonic_now() < deadline);
	caller->result = first;
	caller->calls = calls;
	return NULL;
}

int main(int argc, char **argv)
{
	static struct caller callers[MAX_THREADS];
	uint64_t calls = 0;

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: bench-calls THREADS MILLISECONDS");

	size_t threads = number_up_to(argv[1], MAX_THREADS);
	uint64_t start = monotonic_now();

	deadline = start + number_up_to(argv[2], UINT32_MAX) * MILLISECOND;
	for (size_t i = 0; i < threads; i++)
		if (pthread_create(&callers[i].thread, NULL, make_calls, &callers[i]) != 0)
			errx(EXIT_FAILURE, "cannot start a thread");
	for (size_t i = 0; i < threads; i++) {
		if (pthread_join(callers[i].thread, NULL) != 0 ||
		    callers[i].result != callers[0].result)
			errx(EXIT_FAILURE, "two threads got different results");
		calls += callers[i].calls;
	}
	printf("%ld %" PRIu64 " %" PRIu64 "\n", callers[0].result, calls, monotonic_now() - start);
	return EXIT_SUCCESS;
}
