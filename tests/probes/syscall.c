/*
 * syscall CALL [ARG]... [, CALL [ARG]...]...
 *
 * Makes each call directly, and prints its result or the name of its errno, all on one line. CALL
 * is a name or a number. ARG is a number, "buffer", "cwd" for AT_FDCWD, or else a string.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* clang-format off */
#define WORD(name) { #name, SYS_##name }

static char buffer[4096];
static const struct {
	const char *name;
	long value;
} words[] = {
	{ "cwd", AT_FDCWD }, { "buffer", (long)buffer },
	WORD(chroot), WORD(clone), WORD(clone3), WORD(execve), WORD(fchownat), WORD(getppid),
	WORD(getuid), WORD(io_uring_enter), WORD(io_uring_register), WORD(io_uring_setup),
	WORD(linkat), WORD(mkdirat), WORD(mount), WORD(openat), WORD(openat2), WORD(prlimit64),
	WORD(ptrace), WORD(read), WORD(readlinkat), WORD(renameat2), WORD(sendfile), WORD(sendto),
	WORD(setns), WORD(socket), WORD(socketpair), WORD(symlinkat), WORD(sysinfo), WORD(uname),
	WORD(unlinkat), WORD(unshare), WORD(write),
#ifdef SYS_open
	WORD(creat), WORD(open), WORD(rmdir), WORD(unlink),
#endif
};
/* clang-format on */

static long value_of(const char *word)
{
	char *end;
	long number = (long)strtoull(word, &end, 0);

	for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++)
		if (strcmp(word, words[i].name) == 0)
			return words[i].value;
	return end != word && !*end ? number : (long)word;
}

int main(int argc, char **argv)
{
	for (int next = 1; next < argc; next++) {
		long v[7] = { 0 };

		for (int i = 0; i < 7 && next < argc && strcmp(argv[next], ",") != 0; i++)
			v[i] = value_of(argv[next++]);

		long result = syscall(v[0], v[1], v[2], v[3], v[4], v[5], v[6]);
		if (result == -1)
			fputs(strerrorname_np(errno), stdout);
		else
			printf("%ld", result);
		putchar(next < argc ? ' ' : '\n');
	}
	return 0;
}
