/*
 * hog MODE AMOUNT: uses up one resource. Each mode stops at its AMOUNT, so that it does no harm
 * when a limit fails, and lingers for as long as standard input stays open.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MEBIBYTE ((size_t)1 << 20)

static void must(int holds, const char *what)
{
	if (!holds) {
		perror(what);
		exit(EXIT_FAILURE);
	}
}

static void linger(void)
{
	char byte;

	while (read(STDIN_FILENO, &byte, 1) > 0)
		continue;
}

static void spin(size_t milliseconds)
{
	while ((size_t)clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
		for (volatile int i = 0; i < 1000000; i++)
			continue;
}

static char *map(size_t mebibytes, int protection, int flags)
{
	char *memory = mmap(NULL, mebibytes * MEBIBYTE, protection, flags | MAP_ANONYMOUS, -1, 0);

	must(memory != MAP_FAILED, "mmap");
	return memory;
}

static void touch(size_t mebibytes)
{
	memset(map(mebibytes, PROT_READ | PROT_WRITE, MAP_PRIVATE), 1, mebibytes * MEBIBYTE);
}

static void touch_shared(size_t mebibytes)
{
	memset(map(mebibytes, PROT_READ | PROT_WRITE, MAP_SHARED), 1, mebibytes * MEBIBYTE);
}

static void reserve(size_t mebibytes)
{
	map(mebibytes, PROT_NONE, MAP_PRIVATE | MAP_NORESERVE);
}

static void one_second_job(size_t mebibytes)
{
	touch(mebibytes);
	spin(1000);
}

static void fill_memfd(size_t mebibytes)
{
	must(fallocate(memfd_create("hog", 0), 0, 0, (off_t)(mebibytes * MEBIBYTE)) == 0, "memfd");
}

static void *touch_and_exit(void *mebibytes)
{
	usleep(50000);
	touch((size_t)mebibytes);
	linger();
	exit(EXIT_SUCCESS);
}

static void touch_without_leader(size_t mebibytes)
{
	pthread_t thread;

	must(pthread_create(&thread, NULL, touch_and_exit, (void *)mebibytes) == 0, "thread");
	pthread_exit(NULL);
}

/* Eight children that only share their parent's pages. */
static void share_with_children(size_t mebibytes)
{
	touch(mebibytes);
	for (int i = 0; i < 8; i++)
		if (fork() == 0)
			_exit(usleep(500000));
	while (wait(NULL) > 0)
		continue;
}

/* One short child after another, whose time no parent collects. */
static void spin_unaccounted(size_t milliseconds)
{
	must(signal(SIGCHLD, SIG_IGN) != SIG_ERR, "signal");
	for (size_t spent = 0; spent < milliseconds; spent += 100) {
		if (fork() == 0) {
			spin(100);
			_exit(EXIT_SUCCESS);
		}
		wait(NULL);
	}
}

/* Prints how many children it got, and fails if that is fewer than it wanted. */
static void fork_children(size_t wanted)
{
	size_t made = 0;

	for (pid_t child; made < wanted && (child = fork()) >= 0; made++)
		if (child == 0)
			_exit((int)sleep(600));
	printf("%zu\n", made);
	must(made == wanted, "fork");
}

static const struct {
	const char *name;
	void (*use)(size_t amount);
} modes[] = {
	{ "spin", spin },
	{ "spin-unaccounted", spin_unaccounted },
	{ "touch", touch },
	{ "touch-shared", touch_shared },
	{ "touch-without-leader", touch_without_leader },
	{ "memfd", fill_memfd },
	{ "reserve", reserve },
	{ "share", share_with_children },
	{ "job", one_second_job },
	{ "fork", fork_children },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < sizeof(modes) / sizeof(modes[0]); i++) {
		if (strcmp(argv[1], modes[i].name) == 0) {
			modes[i].use(strtoul(argv[2], NULL, 10));
			linger();
			return EXIT_SUCCESS;
		}
	}
	fputs("usage: hog MODE AMOUNT\n", stderr);
	return 2;
}
