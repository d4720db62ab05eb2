#include "tracer/guards.h"

#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "common/scope.h"

/* clang-format off */
/* BPF sees 64 bits where the kernel uses 32, so a test for equality masks the upper half away. */
#define MASKED(arg, mask, value) { arg, SCMP_CMP_MASKED_EQ, (uint32_t)(mask), value }
#define EQUALS(arg, value) MASKED(arg, ~0, value)
#define HAS_FLAG(arg, flag) MASKED(arg, flag, flag)
#define ABOVE(arg, value) { arg, SCMP_CMP_GT, value, 0 }
#define ALWAYS MASKED(0, 0, 0)
/* clang-format on */

static const char one_tracer[] =
	"The program could not use ptrace: a process has one tracer, and the options of this run "
	"need ours. Run debuggers without them, and sanitizers with ASAN_OPTIONS=detect_leaks=0.";

const struct guard guards[] = {
	/* Both put input on the terminal, for the user's shell to run later. */
	{ SCMP_SYS(ioctl), EPERM, EQUALS(1, TIOCSTI), NULL },
	{ SCMP_SYS(ioctl), EPERM, EQUALS(1, TIOCLINUX), NULL },

	/* Every other namespace takes a capability, which only a new user namespace would give. */
	{ SCMP_SYS(clone), EPERM, HAS_FLAG(0, CLONE_NEWUSER), NULL },
	{ SCMP_SYS(unshare), EPERM, HAS_FLAG(0, CLONE_NEWUSER), NULL },

	/* A listener outranks a tracer, and can let a call run without a stop. */
	{ SCMP_SYS(seccomp), EPERM, HAS_FLAG(1, SECCOMP_FILTER_FLAG_NEW_LISTENER), NULL },

	/*
	 * Every family but UNIX (1), INET (2), INET6 (10) and NETLINK (16). Some, such as vsock,
	 * take no notice of the network namespace.
	 */
	{ SCMP_SYS(socket), EAFNOSUPPORT, EQUALS(0, 3), NULL },
	{ SCMP_SYS(socket), EAFNOSUPPORT, MASKED(0, ~3, 4), NULL },
	{ SCMP_SYS(socket), EAFNOSUPPORT, MASKED(0, ~1, 8), NULL },
	{ SCMP_SYS(socket), EAFNOSUPPORT, EQUALS(0, 11), NULL },
	{ SCMP_SYS(socket), EAFNOSUPPORT, MASKED(0, ~3, 12), NULL },
	{ SCMP_SYS(socket), EAFNOSUPPORT, ABOVE(0, AF_NETLINK), NULL },
	{ SCMP_SYS(socketpair), EOPNOTSUPP, ABOVE(0, AF_UNIX), NULL },

	/* A child without our tracer could be given one of the program's own, which says yes. */
	{ SCMP_SYS(clone), EPERM, HAS_FLAG(0, CLONE_UNTRACED), one_tracer },
	{ SCMP_SYS(ptrace), EPERM, ALWAYS, one_tracer },
};

const size_t guard_count = ARRAY_SIZE(guards);

int fixed_error(const struct syscall *syscall)
{
	return syscall->traits & FORBIDDEN ? EPERM : syscall->traits & WITHHELD ? ENOSYS : 0;
}

static bool passes(const struct scmp_arg_cmp *test, uint64_t value)
{
	if (test->op == SCMP_CMP_GT)
		return value > test->datum_a;
	return (value & test->datum_a) == test->datum_b;
}

const struct guard *guard_against(const struct call *call)
{
	for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
		if (guard->number == call->number &&
		    passes(&guard->test, call->args[guard->test.arg]))
			return guard;
	return NULL;
}
