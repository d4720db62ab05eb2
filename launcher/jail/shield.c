#include "launcher/jail/shield.h"

#include <stdint.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "common/error.h"
#include "common/scope.h"
#include "launcher/jail/bpf.h"
#include "launcher/remedies.h"

/* Landlock has this scope from Linux 6.12, which is newer than the oldest headers we build with. */
static int scope_abstract_sockets(void)
{
	const struct {
		uint64_t files, network, scoped;
	} rules = { .scoped = 1 /* LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET */ };
	AUTO_CLOSE int ruleset =
		(int)SYS(syscall(SYS_landlock_create_ruleset, &rules, sizeof(rules), 0));

	return ruleset < 0 ? ruleset : (int)SYS(syscall(SYS_landlock_restrict_self, ruleset, 0));
}

/*
 * A filter cannot read an address, so it must refuse every Unix socket that could be given one.
 * That leaves the pairs that stay connected for life.
 */
static int refuse_unix_sockets(void)
{
	static const struct sock_filter code[] = {
		BPF_TEST(BPF_JEQ, SYS_socket, 5, 0),
		BPF_TEST(BPF_JEQ, SYS_socketpair, 0, 7),
		BPF_LOAD(args[1]),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, (uint32_t) ~(SOCK_CLOEXEC | SOCK_NONBLOCK)),
		BPF_TEST(BPF_JEQ, SOCK_STREAM, 4, 0),
		BPF_TEST(BPF_JEQ, SOCK_SEQPACKET, 3, 0),
		BPF_LOAD(args[0]),
		BPF_TEST(BPF_JEQ, AF_UNIX, 0, 1),
		BPF_RETURN(SECCOMP_RET_ERRNO | EACCES),
		BPF_RETURN(SECCOMP_RET_ALLOW),
	};

	return bpf_install(code, ARRAY_SIZE(code));
}

int shield_abstract_sockets(void)
{
	int rc = scope_abstract_sockets() == 0 ? 0 : refuse_unix_sockets();

	if (rc < 0)
		return remedy(NEED_SECCOMP, fail(rc, "cannot shield the host's abstract sockets"));
	return 0;
}
