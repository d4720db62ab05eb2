#include "tracer/pointee.h"

#include <errno.h>
#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "tracer/address.h"
#include "tracer/names.h"

enum {
	SHOWN_BYTES = 32,
	SHOWN_PIECES = 8,
	SHOWN_WORDS = 256,
	KERNEL_SIGNALS = 64,
};

/* `size` is the next argument, for the kinds that take their length from there. */
typedef bool pointee_decoder(const struct decoder *decoder, uint64_t at, uint64_t size);

#define FETCH(decoder, at, object) memory_read((decoder)->memory, at, &(object), sizeof(object))

static bool string(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	char text[PATH_MAX];
	ssize_t length = memory_read_string(decoder->memory, at, text, sizeof(text));

	(void)size;
	if (length == -EFAULT)
		return false;
	emit_string(decoder->emitter, text, strlen(text), length < 0);
	return true;
}

/* readlink counts no NUL, and getcwd counts one. */
static bool filled_path(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	char text[PATH_MAX];
	size_t length = MIN(MIN((size_t)decoder->result, size), sizeof(text));

	if (!memory_read(decoder->memory, at, text, length))
		return false;
	emit_string(decoder->emitter, text, strnlen(text, length), false);
	return true;
}

static bool words(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	uint64_t pointers[SHOWN_WORDS];
	size_t count = 0;
	bool ended = false;

	while (!ended && count < SHOWN_WORDS &&
	       FETCH(decoder, at + count * sizeof(*pointers), pointers[count]))
		ended = pointers[count++] == 0;
	if (count == 0)
		return false;

	emit_open(decoder->emitter, '[');
	for (size_t i = 0; i < count - ended; i++)
		if (!string(decoder, pointers[i], size))
			emit_pointer(decoder->emitter, pointers[i]);
	if (!ended)
		emit_word(decoder->emitter, "...");
	emit_close(decoder->emitter, ']');
	return true;
}

static bool bytes(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	char start[SHOWN_BYTES];
	size_t length = MIN(size, sizeof(start));

	if (!at || !memory_read(decoder->memory, at, start, length))
		return false;
	emit_string(decoder->emitter, start, length, length < size);
	return true;
}

static bool filled_bytes(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	return bytes(decoder, at, MIN(size, (uint64_t)decoder->result));
}

/* The first `total` bytes of an array of iovecs, as a list of strings. */
static bool pieces(const struct decoder *decoder, uint64_t at, uint64_t count, uint64_t total)
{
	struct iovec vectors[SHOWN_PIECES];
	size_t shown = MIN(count, SHOWN_PIECES);

	if (!memory_read(decoder->memory, at, vectors, shown * sizeof(*vectors)))
		return false;
	emit_open(decoder->emitter, '[');
	for (size_t i = 0; i < shown; i++) {
		uint64_t base = (uintptr_t)vectors[i].iov_base,
			 size = MIN(vectors[i].iov_len, total);

		if (!bytes(decoder, base, size))
			emit_pointer(decoder->emitter, base);
		total -= size;
	}
	if (shown < count)
		emit_word(decoder->emitter, "...");
	emit_close(decoder->emitter, ']');
	return true;
}

static bool vector(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	return pieces(decoder, at, size, decoder->filled ? (uint64_t)decoder->result : UINT64_MAX);
}

static bool socket_address(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	struct emitter *emitter = decoder->emitter;
	struct address address;

	if (!address_read(decoder->memory, at, size, &address))
		return false;
	emit_open(emitter, '{');
	emit_key(emitter, "family");
	emit_named(emitter, ARG_DOMAIN, (uint32_t)address.family);
	if (address.text[0]) {
		emit_key(emitter, "address");
		emit_string(emitter, address.text, strlen(address.text), false);
	}
	emit_close(emitter, '}');
	return true;
}

static bool filled_socket_address(const struct decoder *decoder, uint64_t at, uint64_t size_at)
{
	socklen_t size;

	return FETCH(decoder, size_at, size) && socket_address(decoder, at, size);
}

static bool message(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	struct emitter *emitter = decoder->emitter;
	struct msghdr header;

	(void)size;
	if (!FETCH(decoder, at, header))
		return false;
	emit_open(emitter, '{');
	emit_key(emitter, "name");
	if (!socket_address(decoder, (uintptr_t)header.msg_name, header.msg_namelen))
		emit_pointer(emitter, (uintptr_t)header.msg_name);
	emit_key(emitter, "data");
	if (!vector(decoder, (uintptr_t)header.msg_iov, header.msg_iovlen))
		emit_pointer(emitter, (uintptr_t)header.msg_iov);
	emit_close(emitter, '}');
	return true;
}

static bool messages(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	uint32_t count = (uint32_t)size, shown = 0;

	emit_open(decoder->emitter, '[');
	while (shown < MIN(count, SHOWN_PIECES) &&
	       message(decoder, at + shown * sizeof(struct mmsghdr), 0))
		shown++;
	if (shown < count)
		emit_word(decoder->emitter, "...");
	emit_close(decoder->emitter, ']');
	return true;
}

static bool signal_set(const struct decoder *decoder, uint64_t at, uint64_t size)
{
	uint64_t set;

	(void)size;
	if (!FETCH(decoder, at, set))
		return false;

	/* Mostly full sets read better as their complement. */
	bool inverse = __builtin_popcountll(set) > KERNEL_SIGNALS / 2;
	emit_open(decoder->emitter, '[');
	if (inverse)
		emit_word(decoder->emitter, ~set ? "all but" : "all");
	for (int signal = 1; signal <= KERNEL_SIGNALS; signal++)
		if ((set >> (signal - 1) & 1) != inverse)
			emit_signal(decoder->emitter, signal);
	emit_close(decoder->emitter, ']');
	return true;
}

/* The structures that are the same in every call that takes them. */
union fixed {
	struct open_how how;
	struct timespec time;
	struct stat stat;
	struct statx statx;
	/* The start of the kernel's struct sigaction. */
	uint64_t handler;
	int fds[2], status;
};

static void show_open_how(struct emitter *emitter, const union fixed *value)
{
	emit_key(emitter, "flags");
	emit_named(emitter, ARG_OPEN_FLAGS, (uint32_t)value->how.flags);
	emit_key(emitter, "mode");
	emit_named(emitter, ARG_NODE_MODE, (uint32_t)value->how.mode);
	emit_key(emitter, "resolve");
	emit_word(emitter, "%#llx", value->how.resolve);
}

static void show_time(struct emitter *emitter, const union fixed *value)
{
	emit_key(emitter, "tv_sec");
	emit_number(emitter, value->time.tv_sec);
	emit_key(emitter, "tv_nsec");
	emit_number(emitter, value->time.tv_nsec);
}

static void show_file(struct emitter *emitter, uint32_t mode, int64_t size)
{
	emit_key(emitter, "mode");
	emit_named(emitter, ARG_NODE_MODE, mode);
	emit_key(emitter, "size");
	emit_number(emitter, size);
}

static void show_stat(struct emitter *emitter, const union fixed *value)
{
	show_file(emitter, value->stat.st_mode, value->stat.st_size);
}

static void show_statx(struct emitter *emitter, const union fixed *value)
{
	show_file(emitter, value->statx.stx_mode, (int64_t)value->statx.stx_size);
}

static void show_action(struct emitter *emitter, const union fixed *value)
{
	emit_key(emitter, "handler");
	if (value->handler > (uintptr_t)SIG_IGN)
		emit_pointer(emitter, value->handler);
	else
		emit_word(emitter, value->handler ? "SIG_IGN" : "SIG_DFL");
}

static void show_fds(struct emitter *emitter, const union fixed *value)
{
	emit_number(emitter, value->fds[0]);
	emit_number(emitter, value->fds[1]);
}

static void show_status(struct emitter *emitter, const union fixed *value)
{
	int status = value->status;

	if (WIFEXITED(status)) {
		emit_key(emitter, "exited");
		emit_number(emitter, WEXITSTATUS(status));
	} else if (WIFSIGNALED(status)) {
		emit_key(emitter, "killed");
		emit_signal(emitter, WTERMSIG(status));
	} else {
		emit_key(emitter, WIFSTOPPED(status) ? "stopped" : "continued");
		emit_signal(emitter, WIFSTOPPED(status) ? WSTOPSIG(status) : SIGCONT);
	}
}

static const struct pointee {
	/* Either a decoder of its own, or how to show a `union fixed`. */
	pointee_decoder *decode;
	void (*show)(struct emitter *emitter, const union fixed *value);
	size_t size;
	char brackets[2];
} pointees[ARG_KIND_COUNT] = {
	[ARG_PATH] = { .decode = string },
	[ARG_STRING] = { .decode = string },
	[ARG_PATH_OUT] = { .decode = filled_path },
	[ARG_ARGV] = { .decode = words },
	[ARG_BYTES] = { .decode = bytes },
	[ARG_BYTES_OUT] = { .decode = filled_bytes },
	[ARG_IOVEC] = { .decode = vector },
	[ARG_IOVEC_OUT] = { .decode = vector },
	[ARG_SOCKADDR] = { .decode = socket_address },
	[ARG_SOCKADDR_OUT] = { .decode = filled_socket_address },
	[ARG_MESSAGE] = { .decode = message },
	[ARG_MESSAGE_OUT] = { .decode = message },
	[ARG_MESSAGES] = { .decode = messages },
	[ARG_SIGSET] = { .decode = signal_set },
	[ARG_SIGSET_OUT] = { .decode = signal_set },
	[ARG_OPEN_HOW] = { NULL, show_open_how, sizeof(struct open_how), { '{', '}' } },
	[ARG_TIMESPEC] = { NULL, show_time, sizeof(struct timespec), { '{', '}' } },
	[ARG_TIMESPEC_OUT] = { NULL, show_time, sizeof(struct timespec), { '{', '}' } },
	[ARG_SIGACTION] = { NULL, show_action, sizeof(uint64_t), { '{', '}' } },
	[ARG_STAT_OUT] = { NULL, show_stat, sizeof(struct stat), { '{', '}' } },
	[ARG_STATX_OUT] = { NULL, show_statx, sizeof(struct statx), { '{', '}' } },
	[ARG_STATUS_OUT] = { NULL, show_status, sizeof(int), { '{', '}' } },
	[ARG_FDS_OUT] = { NULL, show_fds, sizeof(int[2]), { '[', ']' } },
};

static bool is_meaningful(const struct decoder *decoder, enum arg_kind kind)
{
	/* With WNOHANG, wait4 may succeed and have no status to give. */
	if (kind == ARG_STATUS_OUT && decoder->result == 0)
		return false;
	return kind < ARG_PATH_OUT || decoder->filled;
}

bool decode_pointee(const struct decoder *decoder, int index)
{
	const struct call *call = decoder->call;
	enum arg_kind kind = call->syscall->args[index];
	const struct pointee *pointee = &pointees[kind];
	union fixed value;

	if (!is_meaningful(decoder, kind))
		return false;
	if (pointee->decode)
		return pointee->decode(decoder, call->args[index],
				       index + 1 < MAX_ARGS ? call->args[index + 1] : 0);
	if (!pointee->show ||
	    !memory_read(decoder->memory, call->args[index], &value, pointee->size))
		return false;
	emit_open(decoder->emitter, pointee->brackets[0]);
	pointee->show(decoder->emitter, &value);
	emit_close(decoder->emitter, pointee->brackets[1]);
	return true;
}
