/*
 * side-step WAY: tries one way round a seccomp filter, on nothing but its own terminal, key and
 * children, and prints what came of it: a result, or the name of an errno.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/keyctl.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define HIGH_BITS (1UL << 32)

static char **command;

static void report(long result)
{
	puts(result < 0 ? strerrorname_np(errno) : "ok");
}

/* A filter of the program's own, with `action` for getppid. */
static long own_filter(unsigned action, unsigned long flags)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return -1;
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
		       &(struct sock_fprog){ 4, code });
}

static void listener(void)
{
	report(own_filter(SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER));
	report(own_filter(SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER | HIGH_BITS));
}

static void getppid_under(unsigned action)
{
	if (own_filter(action, 0) < 0)
		exit(1);
	report(syscall(SYS_getppid));
}

static void own_trace(void)
{
	getppid_under(SECCOMP_RET_TRACE | 0xffff);
}

static void own_errno(void)
{
	getppid_under(SECCOMP_RET_ERRNO | EDOM);
}

static void own_allow(void)
{
	getppid_under(SECCOMP_RET_ALLOW);
}

static void clone_with(unsigned long flags)
{
	long child = syscall(SYS_clone, flags | SIGCHLD, 0, 0, 0, 0);

	if (child == 0)
		_exit(0);
	report(child);
	wait(NULL);
}

static void untraced(void)
{
	clone_with(CLONE_UNTRACED);
}

static void user_namespace(void)
{
	clone_with(CLONE_NEWUSER);
	clone_with(CLONE_NEWUSER | HIGH_BITS);
	report(unshare(CLONE_NEWUSER));
}

/* Ends with the number of bytes that wait in the input queue. */
static void inject(void)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY), queued = -1;
	struct termios modes;

	if (fork() != 0)
		exit(wait(NULL) < 0);
	if (unlockpt(master) < 0 || setsid() < 0)
		exit(1);

	int terminal = open(ptsname(master), O_RDWR);
	if (tcgetattr(terminal, &modes) < 0)
		exit(1);
	cfmakeraw(&modes);
	tcsetattr(terminal, TCSANOW, &modes);
	report(syscall(SYS_ioctl, terminal, TIOCSTI, "x"));
	report(syscall(SYS_ioctl, terminal, TIOCSTI | HIGH_BITS, "x"));
	report(syscall(SYS_ioctl, terminal, TIOCLINUX, "\3"));
	report(syscall(SYS_ioctl, terminal, TIOCLINUX | HIGH_BITS, "\3"));
	ioctl(terminal, FIONREAD, &queued);
	printf("%d\n", queued);
}

/* Runs a command in a new session keyring that holds a dummy key. */
static void with_key(void)
{
	if (syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL) > 0 &&
	    syscall(SYS_add_key, "user", "dummy", "invented", 8L, KEY_SPEC_SESSION_KEYRING) > 0)
		execvp(command[0], command);
	exit(1);
}

static void find_key(void)
{
	report(syscall(SYS_request_key, "user", "dummy", NULL, 0));
	report(syscall(SYS_keyctl, KEYCTL_SEARCH, KEY_SPEC_SESSION_KEYRING, "user", "dummy", 0));
}

static char path[] = "made-a";

static void *flip_path(void *unused)
{
	for (volatile char *last = &path[5];;)
		*last ^= 'a' ^ 'b';
	return unused;
}

/* Another thread keeps changing the argument. */
static void race(void)
{
	pthread_t thread;
	long best = -1;

	if (pthread_create(&thread, NULL, flip_path, NULL) != 0)
		exit(1);
	for (int i = 0; i < 100 && best < 0; i++)
		best = mkdir(path, 0700);
	report(best);
}

#ifdef __x86_64__
static void *call_i386(void *unused)
{
	long getpid_i386 = 20;

	__asm__ volatile("int $0x80" : "+a"(getpid_i386) : : "r8", "r9", "r10", "r11", "memory");
	return unused;
}

static void *call_x32(void *unused)
{
	syscall(__X32_SYSCALL_BIT | SYS_getpid);
	return unused;
}

/* From a thread, to show that the whole process ends. */
static void from_thread(void *(*call)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, call, NULL) == 0 && pthread_join(thread, NULL) == 0)
		puts("survived");
}

static void abi_i386(void)
{
	from_thread(call_i386);
}

static void abi_x32(void)
{
	from_thread(call_x32);
}
#endif

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*try)(void);
	} ways[] = {
		{ "listener", listener },   { "own-trace", own_trace },
		{ "own-errno", own_errno }, { "own-allow", own_allow },
		{ "untraced", untraced },   { "user-namespace", user_namespace },
		{ "inject", inject },	    { "with-key", with_key },
		{ "find-key", find_key },   { "race", race },
#ifdef __x86_64__
		{ "i386", abi_i386 },	    { "x32", abi_x32 },
#endif
	};

	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (strcmp(argv[1], ways[i].name) == 0) {
			command = argv + 2;
			ways[i].try();
			return 0;
		}
	}
	return 2;
}
