#include "launcher/jail/server_confine.h"

#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/capability.h>

#include "common/error.h"
#include "common/scope.h"
#include "launcher/jail/bpf.h"
#include "launcher/remedies.h"

#define CALL SCMP_SYS

/* Nothing that runs a program, makes a socket, signals or traces a process, or mounts. */
/* clang-format off */
static const int calls[] = {
	/* Data */
	CALL(read), CALL(pread64), CALL(write), CALL(writev), CALL(pwrite64), CALL(lseek),
	CALL(sendfile), CALL(copy_file_range), CALL(splice), CALL(vmsplice), CALL(fallocate),
	CALL(ftruncate), CALL(fsync), CALL(fdatasync),
	/* Descriptors */
	CALL(open), CALL(openat), CALL(close), CALL(fcntl), CALL(flock), CALL(dup2), CALL(dup3),
	CALL(pipe2),
	/* Names and attributes */
	CALL(newfstatat), CALL(fstat), CALL(statx), CALL(fstatfs), CALL(getdents64), CALL(access),
	CALL(faccessat), CALL(faccessat2), CALL(readlink), CALL(readlinkat), CALL(mkdirat),
	CALL(mknodat), CALL(symlinkat), CALL(linkat), CALL(unlinkat), CALL(renameat), CALL(renameat2),
	CALL(fchmod), CALL(fchmodat), CALL(fchownat), CALL(utimensat), CALL(umask), CALL(getxattr),
	CALL(lgetxattr), CALL(llistxattr), CALL(flistxattr), CALL(fremovexattr),
	/* Waiting */
	CALL(poll), CALL(ppoll), CALL(eventfd2), CALL(inotify_init1), CALL(inotify_add_watch),
	CALL(inotify_rm_watch), CALL(futex), CALL(clock_nanosleep), CALL(clock_gettime),
	CALL(restart_syscall), CALL(sched_yield),
	/* Memory and threads */
	CALL(brk), CALL(mmap), CALL(munmap), CALL(mremap), CALL(mprotect), CALL(madvise),
	CALL(set_robust_list), CALL(rseq), CALL(rt_sigprocmask), CALL(rt_sigaction),
	CALL(rt_sigreturn), CALL(sigaltstack), CALL(exit), CALL(exit_group), CALL(sched_getaffinity),
	/* About itself */
	CALL(getpid), CALL(gettid), CALL(getuid), CALL(geteuid), CALL(getgid), CALL(getegid),
	CALL(getgroups), CALL(prlimit64), CALL(getrusage), CALL(getrandom), CALL(uname),
	CALL(sysinfo),
	/* Its channels, and a started jail's control socket */
	CALL(sendmsg), CALL(recvmsg), CALL(accept4), CALL(getsockopt), CALL(pidfd_open),
};

/* The call that depends on an argument, and the verdicts. */
static const struct sock_filter ending[] = {
	/* Threads only. clone3 gets ENOSYS, on which the C library falls back to this. */
	BPF_TEST(BPF_JEQ, CALL(clone), 0, 2),
	BPF_LOAD(args[0]),
	BPF_TEST(BPF_JSET, CLONE_THREAD, 1, 0),
	BPF_RETURN(SECCOMP_RET_ERRNO | ENOSYS),
	BPF_RETURN(SECCOMP_RET_ALLOW),
};
/* clang-format on */

/* A plain list, which the kernel turns into a bitmap. Each match jumps to the last verdict. */
static int load_filter(void)
{
	struct sock_filter code[ARRAY_SIZE(calls) + ARRAY_SIZE(ending)];

	_Static_assert(ARRAY_SIZE(code) <= UINT8_MAX, "a jump spans at most 255 instructions");
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		code[i] = (struct sock_filter)BPF_TEST(BPF_JEQ, calls[i],
						       (uint8_t)(ARRAY_SIZE(code) - 2 - i), 0);
	memcpy(code + ARRAY_SIZE(calls), ending, sizeof(ending));
	return bpf_install(code, ARRAY_SIZE(code));
}

/* To read files whatever their mode. An ordinary user has it only over their own files. */
static int keep_needed_capabilities(void)
{
	cap_t kept = cap_from_text("cap_dac_read_search=ep");
	int rc = kept ? SYS(cap_set_proc(kept)) : -ENOMEM;

	cap_free(kept);
	return rc;
}

int server_confine(void)
{
	int rc = keep_needed_capabilities();

	if (rc < 0)
		return fail(rc, "cannot drop the server's capabilities");
	rc = load_filter();
	return rc < 0 ? remedy(NEED_SECCOMP, fail(rc, "cannot filter the server's calls")) : 0;
}
