/* Messages between a jail's processes, which may carry descriptors or a recorded error. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

enum message_kind {
	/* `value` is a negative errno, and the sender's error record comes with it. */
	MESSAGE_FAILED,
	/* What you waited for is done: go on. */
	MESSAGE_GO,
	/* What you asked for is done, and these are its descriptors. */
	MESSAGE_READY,

	/* To the supervisor. `value` is init's pid, a stopping signal, or a wait status. */
	MESSAGE_SPAWNED,
	MESSAGE_STOPPED,
	MESSAGE_FINISHED,
	/* From the program's process, with the channel on which it awaits its tracer. */
	MESSAGE_TRACE_ME,

	/* To init. `value` is a signal, or whether the program may now read the terminal. */
	MESSAGE_SIGNAL_PROGRAM,
	MESSAGE_SIGNAL_GROUP,
	MESSAGE_RESUME,

	/* To a started jail's server (control.h). */
	MESSAGE_RESET,
	MESSAGE_STOP,
};

enum {
	MESSAGE_MAX_FDS = 8
};

struct message {
	enum message_kind kind;
	int value;
	/* A sender lends them, and a receiver owns them. A negative one arrives as -1. */
	int fds[MESSAGE_MAX_FDS];
	size_t fd_count;
	/* Filled in on receipt at the first end of a pair, in the receiver's pid namespace. */
	pid_t sender;
};

/* Records the error. */
int channel_pair(int *first, int *second);

/* A peer that is gone gives -EPIPE, with no signal. These record no error. */
int channel_send(int channel, const struct message *message);
int channel_tell(int channel, enum message_kind kind, int value);
int channel_pass(int channel, enum message_kind kind, int fd);

/* Send the recorded error, if anyone is left to hear it. */
void channel_fail(int channel, int rc);

/*
 * The peer's failure becomes the caller's own. If the peer is gone, the result is -EPIPE and the
 * error says that `peer` ended.
 */
int channel_receive(int channel, const char *peer, struct message *message);
int channel_expect(int channel, const char *peer, enum message_kind kind, struct message *message);

/* Close the descriptors that have not been taken. For AUTO(message_release). */
void message_release(struct message *message);
