/* What we know about each system call. One table drives the groups, the filter and the decoder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	MAX_ARGS = 6,
	/* Higher numbers are newer than the table, which cannot say whether they are safe. */
	LAST_SYSCALL = 469,
	MAX_SYSCALLS = 400,
	/* See `struct split`. */
	VARIANTS = 2,
};

enum trait {
	GROUP_FILE = 1 << 0,
	GROUP_DESC = 1 << 1,
	GROUP_NET = 1 << 2,
	GROUP_PROCESS = 1 << 3,
	GROUP_MEMORY = 1 << 4,
	GROUP_SIGNAL = 1 << 5,
	GROUP_IPC = 1 << 6,
	GROUP_TIME = 1 << 7,
	GROUP_IDENTITY = 1 << 8,
	GROUP_SYSTEM = 1 << 9,

	/* Fails with EPERM in every jail. */
	FORBIDDEN = 1 << 10,
	/* Fails with ENOSYS in every jail, so that callers fall back on calls that we can judge. */
	WITHHELD = 1 << 11,
	/* Refusing it would only derail the program, so a rule must name it to do so. */
	SPARED = 1 << 12,
	/* Reaches nothing outside the process, and comes and goes with timing or the C library. */
	BENIGN = 1 << 13,
	/* The launcher needs it after the filter is loaded. */
	LAUNCHES = 1 << 14,
	RETURNS_ADDRESS = 1 << 15,
	RETURNS_MODE = 1 << 16,
	/* The C library asks the vDSO, and makes the call only when there is none. */
	IN_VDSO = 1 << 17,
};

/* Calls that do the same job. A rule that names one covers the others. */
/* clang-format off */
enum family {
	FAMILY_NONE,

	FAMILY_OPEN, FAMILY_CREATE, FAMILY_STAT, FAMILY_STATFS, FAMILY_ACCESS, FAMILY_READLINK,
	FAMILY_UNLINK, FAMILY_RMDIR, FAMILY_RENAME, FAMILY_LINK, FAMILY_SYMLINK, FAMILY_MKDIR,
	FAMILY_MKNOD, FAMILY_CHMOD, FAMILY_CHOWN, FAMILY_UTIME, FAMILY_TRUNCATE, FAMILY_GETXATTR,
	FAMILY_SETXATTR, FAMILY_LISTXATTR, FAMILY_REMOVEXATTR, FAMILY_CHDIR, FAMILY_MOUNT,

	FAMILY_READ, FAMILY_PREAD, FAMILY_WRITE, FAMILY_PWRITE, FAMILY_COPY, FAMILY_GETDENTS,
	FAMILY_DUP, FAMILY_PIPE, FAMILY_FSYNC, FAMILY_SYNC, FAMILY_POLL, FAMILY_SELECT,
	FAMILY_EPOLL_CREATE, FAMILY_EPOLL_WAIT, FAMILY_EVENTFD, FAMILY_SIGNALFD, FAMILY_INOTIFY,

	FAMILY_CONNECT, FAMILY_FAST_OPEN, FAMILY_ACCEPT, FAMILY_SEND, FAMILY_RECEIVE,

	FAMILY_FORK, FAMILY_THREAD, FAMILY_EXEC, FAMILY_EXIT, FAMILY_WAIT, FAMILY_KILL,
	FAMILY_GETRLIMIT, FAMILY_SETRLIMIT, FAMILY_SETUID, FAMILY_SETGID, FAMILY_MPROTECT,
	FAMILY_MLOCK, FAMILY_FUTEX, FAMILY_SEMOP, FAMILY_SLEEP, FAMILY_SETTIME, FAMILY_MODULE,

	FAMILY_COUNT
};

enum arg_kind {
	ARG_NONE,

	/* Numbers that say nothing of their purpose. */
	ARG_INT, ARG_LONG, ARG_HEX, ARG_POINTER,

	ARG_SIZE, ARG_OFFSET, ARG_FD, ARG_DIRFD, ARG_PID, ARG_UID, ARG_GID, ARG_SIGNAL, ARG_MODE,
	/* Means something only when the flags before it create a file. */
	ARG_OPEN_MODE,

	/* Constants with names. */
	ARG_OPEN_FLAGS, ARG_FD_FLAGS, ARG_AT_FLAGS, ARG_ACCESS_MODE, ARG_ACCESS_FLAGS,
	ARG_RENAME_FLAGS, ARG_NODE_MODE, ARG_WHENCE, ARG_FCNTL, ARG_IOCTL, ARG_FLOCK, ARG_EPOLL_OP,
	ARG_PROT, ARG_MAP_FLAGS, ARG_REMAP_FLAGS, ARG_MSYNC_FLAGS, ARG_ADVICE, ARG_CLONE_FLAGS,
	ARG_WAIT_FLAGS, ARG_RESOURCE, ARG_PRCTL, ARG_FUTEX_OP, ARG_MASK_OP, ARG_CLOCK, ARG_DOMAIN,
	ARG_SOCKET_TYPE, ARG_SOCKET_FLAGS, ARG_SOCKET_LEVEL, ARG_SOCKET_OPTION, ARG_MSG_FLAGS,
	ARG_EPOLL_FLAGS, ARG_EVENTFD_FLAGS, ARG_SHUTDOWN,

	/* Memory that the call reads. Where a length is needed, it is the next argument. */
	ARG_PATH, ARG_STRING, ARG_ARGV, ARG_BYTES, ARG_IOVEC, ARG_SOCKADDR, ARG_MESSAGE,
	ARG_MESSAGES, ARG_OPEN_HOW, ARG_TIMESPEC, ARG_SIGSET, ARG_SIGACTION,

	/* Memory that the call fills. These come last. */
	ARG_PATH_OUT, ARG_BYTES_OUT, ARG_IOVEC_OUT, ARG_SOCKADDR_OUT, ARG_MESSAGE_OUT, ARG_FDS_OUT,
	ARG_STAT_OUT, ARG_STATX_OUT, ARG_STATUS_OUT, ARG_TIMESPEC_OUT, ARG_SIGSET_OUT,

	ARG_KIND_COUNT
};
/* clang-format on */

/*
 * Some calls do one of two jobs, as unlinkat does. Variant 1 is the call with a bit of `mask` set
 * in argument `arg`, and belongs to `family`. Variant 0 is any other call.
 */
struct split {
	uint8_t family, arg;
	/* One bit, or all of them. With none, the registers do not tell, and all is variant 0. */
	int32_t mask;
};

struct syscall {
	char name[24];
	/* Negative where this architecture lacks the call. */
	int number;
	unsigned traits;
	uint8_t family, args[MAX_ARGS];
	struct split split;
};

/* The first row stands for every number that has no row. */
extern const struct syscall syscalls[];
extern const size_t syscall_count;

#define UNKNOWN_SYSCALL (&syscalls[0])

/* A call as a task made it. */
struct call {
	const struct syscall *syscall;
	int number;
	uint64_t args[MAX_ARGS];
};

const struct syscall *syscall_by_number(int number);

/* In any letter case. NULL when there is none. */
const struct syscall *syscall_by_name(const char *name);

static inline size_t syscall_row(const struct syscall *syscall)
{
	return (size_t)(syscall - syscalls);
}

static inline enum family variant_family(const struct syscall *syscall, int variant)
{
	return variant ? syscall->split.family : syscall->family;
}

static inline int call_variant(const struct call *call)
{
	const struct split *split = &call->syscall->split;

	return (call->args[split->arg] & (uint64_t)split->mask) != 0;
}

/* The position of the first argument of a kind from `start` on, or -1. */
int find_arg(const struct syscall *syscall, enum arg_kind kind, int start);

int arg_count(const struct syscall *syscall);

/* Whether a value in the result register is a negative errno. */
static inline bool is_failure(int64_t result)
{
	return result < 0 && result >= -4095;
}
