/* hard-to-trace SCENE [ARG]: does one thing that tracers get wrong, and exits 0 if all is well. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition)                                                                          \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			fprintf(stderr, "line %d: not %s (%m)\n", __LINE__, #condition);           \
			_exit(1);                                                                  \
		}                                                                                  \
	} while (0)

enum {
	MAX_THREADS = 200,
	ROUNDS = 50
};

static char *argument;
static atomic_int signals;
static int ends[2];
static pthread_barrier_t barrier;

static void in_threads(int count, void *(*work)(void *))
{
	pthread_t threads[MAX_THREADS];

	EXPECT(pthread_barrier_init(&barrier, NULL, (unsigned)count) == 0);
	for (int i = 0; i < count; i++)
		EXPECT(pthread_create(&threads[i], NULL, work, (void *)(long)i) == 0);
	for (int i = 0; i < count; i++)
		EXPECT(pthread_join(threads[i], NULL) == 0);
}

static int status_of(pid_t child, int options)
{
	int status;

	EXPECT(waitpid(child, &status, options) == child);
	return status;
}

/* Each name says who asked, and in which round. */
static void *ask_for_names(void *unused)
{
	char name[64];

	pthread_barrier_wait(&barrier);
	for (int round = 0; round < ROUNDS; round++) {
		snprintf(name, sizeof(name), "%d-%d-%d", getpid(), gettid(), round);
		EXPECT(chdir(name) < 0 && errno == ENOENT);
	}
	return unused;
}

static void threads(void)
{
	in_threads(MAX_THREADS, ask_for_names);
}

static void *execute(void *unused)
{
	execl(argument, argument, "executed", NULL);
	EXPECT(false);
	return unused;
}

static void exec_from_thread(void)
{
	in_threads(1, execute);
}

static void group_stop(void)
{
	EXPECT(pipe2(ends, O_NONBLOCK) == 0);

	pid_t child = fork();
	if (child == 0)
		_exit(raise(SIGSTOP) == 0 && write(ends[1], "x", 1) == 1 ? 7 : 1);
	EXPECT(WIFSTOPPED(status_of(child, WUNTRACED)));
	usleep(100000);
	EXPECT(read(ends[0], &(char){ 0 }, 1) < 0 && errno == EAGAIN);
	EXPECT(kill(child, SIGCONT) == 0);
	EXPECT(status_of(child, 0) == W_EXITCODE(7, 0));
}

static void count_signal(int signal)
{
	(void)signal;
	if (++signals == 5)
		signals += write(ends[1], "x", 1) != 1;
}

static void handle(int signal)
{
	struct sigaction action = { .sa_handler = count_signal, .sa_flags = SA_RESTART };

	EXPECT(pipe(ends) == 0 && sigaction(signal, &action, NULL) == 0);
}

/* The byte arrives only with the fifth interruption. */
static void restart(void)
{
	char byte;

	handle(SIGALRM);
	EXPECT(setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 20000 }, { 0, 20000 } }, NULL) ==
	       0);
	EXPECT(read(ends[0], &byte, 1) == 1 && byte == 'x');
}

/* Real-time signals queue, so not one may be lost. ARG must open all the while. */
static void storm(void)
{
	const int count = 2000;

	handle(SIGRTMIN);

	pid_t parent = getpid(), child = fork();
	if (child == 0) {
		for (int sent = 0; sent < count;)
			sent += sigqueue(parent, SIGRTMIN, (union sigval){ 0 }) == 0;
		_exit(0);
	}
	while (waitpid(child, NULL, WNOHANG) == 0 || signals < count)
		EXPECT(close(open(argument, O_RDONLY)) == 0);
	EXPECT(signals == count);
}

static void *keep_busy(void *unused)
{
	for (int i = 0; i < 1000000; i++)
		if (fork() == 0)
			_exit(access(argument, F_OK));
		else
			wait(NULL);
	return unused;
}

/* Tasks are killed at every stage of a call, and of being born. */
static void vanish(void)
{
	for (unsigned round = 0; round < 100; round++) {
		pid_t child = fork();

		if (child == 0)
			in_threads(4, keep_busy);
		usleep(round * 40);
		EXPECT(kill(child, SIGKILL) == 0 && status_of(child, 0) == SIGKILL);
	}
}

/* The oldest thread ends the game, and the others make calls until it has. */
static void *take_turns(void *index)
{
	pthread_barrier_wait(&barrier);
	while (signals < ROUNDS) {
		getppid();
		signals += index == NULL;
	}
	return NULL;
}

static void crowd(void)
{
	in_threads(16, take_turns);
}

static void bad_memory(void)
{
	size_t size = 2 * (size_t)getpagesize();
	char *pages =
		mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *end = pages + size, **list = (char **)end - 2;

	EXPECT(pages != MAP_FAILED && munmap(end, size) == 0);
	memset(pages, 'a', size);
	EXPECT(chdir(end) < 0 && errno == EFAULT);
	EXPECT(chdir(end - 10) < 0 && errno == EFAULT);
	EXPECT(chdir(pages) < 0 && errno == ENAMETOOLONG);
	end[-1] = '\0';
	EXPECT(chdir(end - 4) < 0 && errno == ENOENT);
	list[0] = list[1] = end;
	EXPECT(execve("/bin/true", list, NULL) < 0 && errno == EFAULT);

	/* Descriptor -1 makes the kernel refuse these before it looks at the rest. */
	static const long calls[] = { SYS_write,   SYS_writev,	 SYS_connect, SYS_sendto,
				      SYS_sendmsg, SYS_sendmmsg, SYS_readv,   SYS_recvmsg };
	const char *pointers[] = { NULL, pages, end - 3, end, MAP_FAILED };
	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		for (size_t j = 0; j < sizeof(pointers) / sizeof(*pointers); j++)
			EXPECT(syscall(calls[i], -1, pointers[j], -1L, 0, pointers[j], -1L) < 0);
}

/* ARG is a file that holds a path. The kernel is the first to touch its page. */
static void cold_page(void)
{
	const char *path = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open(argument, O_RDONLY), 0);

	EXPECT(path != MAP_FAILED && chdir(path) < 0);
}

/* The file "ARG/N" holds the byte N. The path lies in memory that must stay as it is. */
static void *read_own_file(void *index)
{
	char path[64], before[sizeof(path)], byte;

	memset(path, '#', sizeof(path));
	snprintf(path, sizeof(path), "%s/%ld", argument, (long)index);
	memcpy(before, path, sizeof(path));
	pthread_barrier_wait(&barrier);
	for (int round = 0; round < 4 * ROUNDS; round++) {
		int fd = open(path, O_RDONLY);

		EXPECT(read(fd, &byte, 1) == 1 && byte == '0' + (long)index && close(fd) == 0);
		EXPECT(memcmp(path, before, sizeof(path)) == 0);
	}
	return NULL;
}

static void own_files(void)
{
	in_threads(8, read_own_file);
}

static long mapped_pages(void)
{
	char text[64] = "";
	int fd = open("/proc/self/statm", O_RDONLY);

	EXPECT(read(fd, text, sizeof(text) - 1) > 0 && close(fd) == 0);
	return strtol(text, NULL, 10);
}

/* posix_spawn's child runs in this process's memory, which must not grow with each one. */
static void spawn(void)
{
	long pages = 0;
	pid_t child;

	for (int round = 0; round < ROUNDS; round++) {
		EXPECT(!posix_spawn(&child, argument, NULL, NULL, (char *[]){ argument, NULL },
				    NULL));
		EXPECT(status_of(child, 0) == 0);
		pages = pages ? pages : mapped_pages();
	}
	EXPECT(mapped_pages() == pages);
}

/* faccessat(AT_FDCWD, ARG, X_OK) must succeed, and leave its argument registers alone. */
static void registers(void)
{
#ifdef __x86_64__
	register long result __asm__("rax") = SYS_faccessat;
	register char *path __asm__("rsi") = argument;
	register long mode __asm__("rdx") = X_OK;

	__asm__ volatile("syscall"
			 : "+r"(result), "+r"(path), "+r"(mode)
			 : "D"(AT_FDCWD)
			 : "rcx", "r11", "memory");
#else
	register long number __asm__("x8") = SYS_faccessat, result __asm__("x0") = AT_FDCWD;
	register char *path __asm__("x1") = argument;
	register long mode __asm__("x2") = X_OK;

	__asm__ volatile("svc 0" : "+r"(result), "+r"(path), "+r"(mode) : "r"(number) : "memory");
#endif
	EXPECT(result == 0 && path == argument && mode == X_OK);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "threads", threads },	      { "exec-from-thread", exec_from_thread },
		{ "group-stop", group_stop }, { "restart", restart },
		{ "storm", storm },	      { "vanish", vanish },
		{ "crowd", crowd },	      { "bad-memory", bad_memory },
		{ "cold-page", cold_page },   { "own-files", own_files },
		{ "spawn", spawn },	      { "registers", registers },
	};

	argument = argv[argc - 1];
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) == 0) {
			scenes[i].play();
			return 0;
		}
	}
	return 2;
}
