/* Makes some ninety different calls in the current directory, the same ones each time. */
#include <fcntl.h>
#include <linux/openat2.h>
#include <netinet/in.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Results are for the tracer to report. Failures are part of the exercise. */
#define CALL(name, ...) syscall(SYS_##name __VA_OPT__(, ) __VA_ARGS__)

static char buffer[4096], text[] = "hello";
static struct iovec pieces[] = { { text, 2 }, { text + 2, 3 } }, room = { buffer, 5 };

static void names(void)
{
	CALL(umask, 022);
	CALL(mkdirat, AT_FDCWD, "dir", 0750);
	CALL(mkdirat, AT_FDCWD, "dir", 0750);
	CALL(chdir, "dir");
	CALL(mknodat, AT_FDCWD, "fifo", S_IFIFO | 0600, 0);
	CALL(close, CALL(openat, AT_FDCWD, "file", O_WRONLY | O_CREAT | O_EXCL, 0644));
	CALL(close, CALL(openat2, AT_FDCWD, "file", &(struct open_how){ .flags = O_RDWR }, 24L));
	CALL(openat, AT_FDCWD, "absent/file", O_RDONLY | O_CLOEXEC);
	CALL(linkat, AT_FDCWD, "file", AT_FDCWD, "hard link", 0);
	CALL(symlinkat, "file", AT_FDCWD, "soft");
	CALL(readlinkat, AT_FDCWD, "soft", buffer, sizeof(buffer));
	CALL(renameat2, AT_FDCWD, "soft", AT_FDCWD, "file", 1);
	CALL(newfstatat, AT_FDCWD, "soft", buffer, AT_SYMLINK_NOFOLLOW);
	CALL(statx, AT_FDCWD, "file", 0, STATX_BASIC_STATS, buffer);
	CALL(statfs, "file", buffer);
	CALL(faccessat, AT_FDCWD, "file", R_OK | W_OK);
	CALL(faccessat2, AT_FDCWD, "absent", F_OK, AT_EACCESS);
	CALL(fchmodat, AT_FDCWD, "file", 0600);
	CALL(fchownat, AT_FDCWD, "file", -1, -1, 0);
	CALL(utimensat, AT_FDCWD, "file", NULL, 0);
	CALL(truncate, "file", 3L);
	CALL(getxattr, "absent", "user.name", buffer, sizeof(buffer));
	CALL(unlinkat, AT_FDCWD, "hard link", 0);
	CALL(unlinkat, AT_FDCWD, "file", AT_REMOVEDIR);
}

static void descriptors(void)
{
	long fd = CALL(openat, AT_FDCWD, "file", O_RDWR | O_TRUNC);
	int ends[2];

	CALL(write, fd, text, 5L);
	CALL(writev, fd, pieces, 2);
	CALL(pwrite64, fd, text, 5L, 10L);
	CALL(lseek, fd, 0L, SEEK_SET);
	CALL(read, fd, buffer, 7L);
	CALL(readv, fd, &room, 1);
	CALL(pread64, fd, buffer, 4L, 1L);
	CALL(fstat, fd, buffer);
	CALL(fchmod, fd, 0640);
	CALL(ftruncate, fd, 8L);
	CALL(fsync, fd);
	CALL(fdatasync, fd);
	CALL(flock, fd, LOCK_EX | LOCK_NB);
	CALL(fcntl, fd, F_SETFD, FD_CLOEXEC);
	CALL(fchdir, fd);
	CALL(getdents64, fd, buffer, sizeof(buffer));
	CALL(dup, fd);
	CALL(dup3, fd, 20, O_CLOEXEC);
	CALL(pipe2, ends, O_NONBLOCK);
	CALL(read, ends[0], buffer, 1L);
	CALL(sendfile, ends[1], fd, &(off_t){ 0 }, 4L);
	CALL(ppoll, &(struct pollfd){ ends[0], POLLIN, 0 }, 1L, &(struct timespec){ 0 }, NULL, 8L);
	CALL(epoll_create1, O_CLOEXEC);
	CALL(eventfd2, 1, O_CLOEXEC);
	CALL(memfd_create, "memory", 0);
}

static void sockets(void)
{
	struct sockaddr_un address = { AF_UNIX, "socket" };
	long server = CALL(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	long client = CALL(socket, AF_UNIX, SOCK_STREAM, 0);
	socklen_t size = sizeof(buffer);

	CALL(connect, client, &address, sizeof(address));
	CALL(bind, server, &address, sizeof(address));
	CALL(listen, server, 1);
	CALL(connect, client, &address, sizeof(address));

	long peer = CALL(accept4, server, NULL, NULL, SOCK_CLOEXEC);
	CALL(getsockname, server, buffer, &size);
	CALL(getpeername, client, buffer, &size);
	CALL(setsockopt, client, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int));
	CALL(getsockopt, client, SOL_SOCKET, SO_TYPE, buffer, &size);
	CALL(sendto, client, text, 5L, MSG_NOSIGNAL, NULL, 0);
	CALL(recvfrom, peer, buffer, 9L, MSG_DONTWAIT, NULL, NULL);
	CALL(sendmsg, client, (&(struct msghdr){ .msg_iov = pieces, .msg_iovlen = 2 }), 0);
	CALL(recvmsg, peer, (&(struct msghdr){ .msg_iov = &room, .msg_iovlen = 1 }), 0);
	CALL(shutdown, client, SHUT_WR);
	CALL(socketpair, AF_UNIX, SOCK_DGRAM, 0, buffer);
}

static void memory(void)
{
	long at = CALL(mmap, NULL, 65536L, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		       0L);

	CALL(mprotect, at, 65536L, PROT_READ);
	CALL(madvise, at, 65536L, MADV_DONTNEED);
	CALL(msync, at, 65536L, MS_SYNC);
	CALL(mincore, at, 65536L, buffer);
	CALL(munmap, CALL(mremap, at, 65536L, 131072L, MREMAP_MAYMOVE), 131072L);
	CALL(brk, NULL);
}

static void process(void)
{
	const unsigned long set = 1UL << (SIGUSR1 - 1);
	const struct timespec moment = { 0, 1000 };

	CALL(rt_sigprocmask, SIG_BLOCK, &set, NULL, 8L);
	CALL(rt_sigaction, SIGUSR2, NULL, buffer, 8L);
	CALL(kill, CALL(getpid), SIGUSR1);
	CALL(rt_sigpending, buffer, 8L);
	CALL(rt_sigtimedwait, &set, NULL, &moment, 8L);
	CALL(sigaltstack, NULL, buffer);
	CALL(wait4, -1, NULL, WNOHANG, NULL);
	CALL(execve, "absent", ((char *[]){ text, text + 1, NULL }), NULL);
	CALL(nanosleep, &moment, NULL);
	CALL(clock_gettime, CLOCK_MONOTONIC, buffer);
	CALL(prlimit64, 0, RLIMIT_NOFILE, NULL, buffer);
	CALL(prctl, PR_GET_DUMPABLE);
	CALL(getrandom, buffer, 8L, 0);
	CALL(getrusage, RUSAGE_SELF, buffer);
	CALL(uname, buffer);
	CALL(sysinfo, buffer);
	CALL(sched_yield);
	CALL(getuid);
	CALL(getegid);
}

int main(void)
{
	/* The comparison starts here, and from here on descriptors have known numbers. */
	CALL(close_range, 3, ~0U, 0);
	names();
	descriptors();
	sockets();
	memory();
	process();
	return 0;
}
