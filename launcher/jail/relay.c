#include "launcher/jail/relay.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "launcher/jail/process.h"

enum {
	/* What a pipe holds. */
	CHUNK = 65536,
	PATIENCE_SECONDS = 1
};

enum outer_kind {
	OUTER_PIPE,
	OUTER_SOCKET,
	OUTER_SEEKABLE,
	OUTER_OTHER
};

struct relay {
	int outer, pipe;
	enum outer_kind kind;
	bool input, started;
	pthread_t thread;
	int result;
	char buffer[CHUNK];
};

static enum outer_kind kind_of(int fd)
{
	struct stat file;

	if (fstat(fd, &file) < 0)
		return OUTER_OTHER;
	if (S_ISFIFO(file.st_mode))
		return OUTER_PIPE;
	if (S_ISSOCK(file.st_mode))
		return OUTER_SOCKET;
	return !S_ISCHR(file.st_mode) && lseek(fd, 0, SEEK_CUR) >= 0 ? OUTER_SEEKABLE : OUTER_OTHER;
}

int relay_new(int outer, bool input, struct relay **result, int *inner)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return negative_errno();
	*inner = ends[!input];
	*result = xalloc(sizeof(**result));
	(*result)->outer = outer;
	(*result)->pipe = ends[input];
	(*result)->kind = kind_of(outer);
	(*result)->input = input;
	return 0;
}

/* Wait for `events` on `fd`. -EPIPE if nobody reads from `sink` any more, which may be -1. */
static int await(int fd, short events, int sink)
{
	struct pollfd watched[] = { { fd, events, 0 }, { sink, 0, 0 } };
	int rc = (int)SYS(TEMP_FAILURE_RETRY(poll(watched, ARRAY_SIZE(watched), -1)));

	if (rc < 0)
		return rc;
	return watched[1].revents ? -EPIPE : 0;
}

/* splice moves whole buffers, so lines stay whole in a pipe that others write to as well. */
static ssize_t move_output(struct relay *relay)
{
	if (relay->kind == OUTER_PIPE) {
		int rc = await(relay->pipe, POLLIN, relay->outer);

		if (rc < 0)
			return rc;
		return SYS(splice(relay->pipe, NULL, relay->outer, NULL, CHUNK, 0));
	}

	ssize_t got = SYS(read(relay->pipe, relay->buffer, CHUNK));
	int rc = got > 0 ? write_all(relay->outer, relay->buffer, (size_t)got) : 0;
	return rc < 0 ? rc : got;
}

static int carry_output(struct relay *relay)
{
	for (;;) {
		ssize_t moved = move_output(relay);

		if (moved == -EAGAIN || moved == -EINTR)
			moved = await(relay->outer, POLLOUT, -1) ?: 1;
		if (moved <= 0)
			return (int)moved;
	}
}

/* Copy input into the empty pipe, and leave it in `outer` where that can be done. */
static ssize_t offer_input(struct relay *relay)
{
	ssize_t got;

	switch (relay->kind) {
	case OUTER_PIPE:
		return SYS(tee(relay->outer, relay->pipe, CHUNK, SPLICE_F_NONBLOCK));
	case OUTER_SOCKET:
		got = SYS(recv(relay->outer, relay->buffer, CHUNK, MSG_PEEK | MSG_DONTWAIT));
		break;
	case OUTER_SEEKABLE:
		got = SYS(pread(relay->outer, relay->buffer, CHUNK,
				lseek(relay->outer, 0, SEEK_CUR)));
		break;
	default:
		got = SYS(read(relay->outer, relay->buffer, PIPE_BUF));
	}
	return got <= 0 ? got : SYS(write(relay->pipe, relay->buffer, (size_t)got));
}

static int consume_input(struct relay *relay, size_t length)
{
	int available;

	if (relay->kind == OUTER_SEEKABLE)
		return lseek(relay->outer, (off_t)length, SEEK_CUR) < 0 ? negative_errno() : 0;
	if (relay->kind == OUTER_OTHER || length == 0)
		return 0;
	/* Another reader may have been quicker, and then a read would block. */
	if (ioctl(relay->outer, FIONREAD, &available) < 0 ||
	    (available > 0 && read(relay->outer, relay->buffer, length) < 0))
		return negative_errno();
	return 0;
}

/* Wait until the program has read all that was offered, or has closed the pipe. */
static int settle_input(struct relay *relay, int reads, size_t offered)
{
	struct signalfd_siginfo signal;
	int rc, unread;

	do {
		rc = await(reads, POLLIN, relay->pipe);
		if (rc == 0 && read(reads, &signal, sizeof(signal)) < 0)
			return negative_errno();
		if (ioctl(relay->pipe, FIONREAD, &unread) < 0)
			return negative_errno();
	} while (rc == 0 && unread > 0);
	return consume_input(relay, (size_t)unread < offered ? offered - (size_t)unread : 0) ?: rc;
}

/* poll cannot tell that a pipe has become empty, but each read from one sends its writer SIGIO. */
static int watch_reads(int pipe)
{
	struct f_owner_ex this_thread = { F_OWNER_TID, gettid() };
	const sigset_t io = process_signal_set(&(int){ SIGIO }, 1);

	if (fcntl(pipe, F_SETOWN_EX, &this_thread) < 0 ||
	    fcntl(pipe, F_SETFL, O_ASYNC | O_NONBLOCK) < 0)
		return negative_errno();
	return SYS(signalfd(-1, &io, SFD_CLOEXEC));
}

static int carry_input(struct relay *relay)
{
	AUTO_CLOSE int reads = watch_reads(relay->pipe);
	int rc = reads;

	while (rc >= 0) {
		rc = await(relay->outer, POLLIN, relay->pipe);

		ssize_t offered = rc < 0 ? rc : offer_input(relay);
		if (offered == 0)
			return 0;
		if (offered > 0)
			rc = settle_input(relay, reads, (size_t)offered);
		else if (offered != -EAGAIN && offered != -EINTR)
			rc = (int)offered;
	}
	return rc;
}

static void *carry(void *context)
{
	struct relay *relay = context;
	int rc = relay->input ? carry_input(relay) : carry_output(relay);

	/* The program learns of these as it would natively: by SIGPIPE, or the end of its input. */
	relay->result = rc == -EPIPE || rc == -ECONNRESET ? 0 : rc;
	close_fd(&relay->pipe);
	return NULL;
}

int relay_start(struct relay *relay)
{
	int rc = -pthread_create(&relay->thread, NULL, carry, relay);

	relay->started = rc == 0;
	return rc;
}

int relay_finish(struct relay *relay, bool patient)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += PATIENCE_SECONDS;
	/* A file is at worst slow. A thread that is given up on keeps its relay until we exit. */
	patient = patient || relay->kind == OUTER_SEEKABLE;
	if (relay->started && pthread_timedjoin_np(relay->thread, NULL, patient ? NULL : &deadline))
		return -pthread_detach(relay->thread);

	int rc = relay->result;
	close_fd(&relay->pipe);
	free(relay);
	return rc;
}
