#include "launcher/jail/bpf.h"

#include <seccomp.h>
#include <string.h>
#include <sys/prctl.h>

#include "common/alloc.h"
#include "common/scope.h"

int bpf_install(const struct sock_filter *code, size_t length)
{
	const struct sock_filter opening[] = {
		BPF_LOAD(arch),
		BPF_TEST(BPF_JEQ, seccomp_arch_native(), 1, 0),
		BPF_RETURN(SECCOMP_RET_KILL_PROCESS),
		BPF_LOAD(nr),
	};
	AUTO_FREE struct sock_filter *whole = xalloc(sizeof(opening) + length * sizeof(*code));
	const struct sock_fprog program = { (unsigned short)(ARRAY_SIZE(opening) + length), whole };

	memcpy(mempcpy(whole, opening, sizeof(opening)), code, length * sizeof(*code));
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return negative_errno();
	return SYS(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}
