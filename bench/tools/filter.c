/* bench-filter COMMAND [ARG]...: runs it under the cheapest seccomp filter, which allows all. */
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	const struct sock_fprog program = { .len = 1, .filter = &allow };

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: bench-filter COMMAND [ARG]...");
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0)
		err(EXIT_FAILURE, "cannot load the filter");
	execvp(argv[1], argv + 1);
	err(EXIT_FAILURE, "cannot run %s", argv[1]);
}
