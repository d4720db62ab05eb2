#include "launcher/jail/channel.h"

#include <string.h>
#include <sys/socket.h>

#include "common/error.h"
#include "common/scope.h"

struct packet {
	int kind, value;
	/* The kernel passes only real descriptors, so bit N says whether the Nth is one. */
	unsigned present;
	struct error_text error;
};

union ancillary {
	char bytes[CMSG_SPACE(MESSAGE_MAX_FDS * sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))];
	struct cmsghdr alignment;
};

int channel_pair(int *first, int *second)
{
	int ends[2];
	int rc = SYS(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends));

	if (rc == 0) {
		*first = ends[0];
		*second = ends[1];
		rc = SYS(setsockopt(*first, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)));
	}
	return rc < 0 ? fail(rc, "cannot make a socket pair") : 0;
}

int channel_send(int channel, const struct message *message)
{
	struct packet packet = { .kind = (int)message->kind, .value = message->value };
	struct iovec data = { &packet, offsetof(struct packet, error) };
	struct msghdr header = { .msg_iov = &data, .msg_iovlen = 1 };
	union ancillary ancillary = { 0 };
	int fds[MESSAGE_MAX_FDS];
	size_t count = 0;

	if (message->kind == MESSAGE_FAILED) {
		error_save(&packet.error);
		data.iov_len = sizeof(packet);
	}
	for (size_t i = 0; i < message->fd_count; i++) {
		if (message->fds[i] >= 0) {
			packet.present |= 1U << i;
			fds[count++] = message->fds[i];
		}
	}
	if (count > 0) {
		header.msg_control = &ancillary;
		header.msg_controllen = CMSG_SPACE(count * sizeof(int));
		ancillary.alignment.cmsg_level = SOL_SOCKET;
		ancillary.alignment.cmsg_type = SCM_RIGHTS;
		ancillary.alignment.cmsg_len = CMSG_LEN(count * sizeof(int));
		memcpy(ancillary.bytes + CMSG_LEN(0), fds, count * sizeof(int));
	}

	ssize_t sent = SYS(TEMP_FAILURE_RETRY(sendmsg(channel, &header, MSG_NOSIGNAL)));
	return sent < 0 ? (int)sent : 0;
}

int channel_tell(int channel, enum message_kind kind, int value)
{
	return channel_send(channel, &(struct message){ .kind = kind, .value = value });
}

int channel_pass(int channel, enum message_kind kind, int fd)
{
	return channel_send(channel,
			    &(struct message){ .kind = kind, .fds = { fd }, .fd_count = 1 });
}

void channel_fail(int channel, int rc)
{
	(void)channel_tell(channel, MESSAGE_FAILED, rc);
}

static void unpack(struct msghdr *header, const struct packet *packet, struct message *message)
{
	int fds[sizeof(union ancillary) / sizeof(int)];
	size_t count = 0, next = 0;

	for (struct cmsghdr *part = CMSG_FIRSTHDR(header); part; part = CMSG_NXTHDR(header, part)) {
		struct ucred sender;

		if (part->cmsg_type == SCM_RIGHTS) {
			count = (part->cmsg_len - CMSG_LEN(0)) / sizeof(int);
			memcpy(fds, CMSG_DATA(part), count * sizeof(int));
		} else if (part->cmsg_type == SCM_CREDENTIALS) {
			memcpy(&sender, CMSG_DATA(part), sizeof(sender));
			message->sender = sender.pid;
		}
	}
	message->kind = (enum message_kind)packet->kind;
	message->value = packet->value;
	message->fd_count = MESSAGE_MAX_FDS;
	for (size_t i = 0; i < MESSAGE_MAX_FDS; i++)
		message->fds[i] = (packet->present >> i & 1) && next < count ? fds[next++] : -1;
}

int channel_receive(int channel, const char *peer, struct message *message)
{
	struct packet packet = { 0 };
	union ancillary ancillary;
	struct iovec data = { &packet, sizeof(packet) };
	struct msghdr header = { .msg_iov = &data,
				 .msg_iovlen = 1,
				 .msg_control = &ancillary,
				 .msg_controllen = sizeof(ancillary) };
	ssize_t got;

	*message = (struct message){ 0 };
	/* A peer that left our messages unread gives one ECONNRESET ahead of its own last words. */
	do
		got = SYS(recvmsg(channel, &header, MSG_CMSG_CLOEXEC));
	while (got == -EINTR || got == -ECONNRESET);
	if (got == 0)
		return refuse(-EPIPE, "%s ended unexpectedly", peer);
	if (got < 0)
		return fail((int)got, "cannot hear from %s", peer);

	unpack(&header, &packet, message);
	if (header.msg_flags & MSG_CTRUNC) {
		message_release(message);
		return fail(-EMFILE, "cannot hear from %s", peer);
	}
	if (message->kind != MESSAGE_FAILED)
		return 0;
	error_restore(&packet.error);
	return message->value < 0 ? message->value : -EPROTO;
}

int channel_expect(int channel, const char *peer, enum message_kind kind, struct message *message)
{
	int rc = channel_receive(channel, peer, message);

	if (rc < 0 || message->kind == kind)
		return rc;
	message_release(message);
	return fail(-EPROTO, "cannot understand %s", peer);
}

void message_release(struct message *message)
{
	for (size_t i = 0; i < message->fd_count; i++)
		close_fd(&message->fds[i]);
}
