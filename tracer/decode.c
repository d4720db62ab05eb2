#include "tracer/decode.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/socket.h>

#include "tracer/names.h"

static void emit_id(struct emitter *emitter, uint32_t id)
{
	emit_number(emitter, id == UINT32_MAX ? -1 : (int64_t)id);
}

static enum arg_kind kind_of(const struct call *call, int index)
{
	enum arg_kind kind = call->syscall->args[index];

	/* Each protocol numbers its own options, and we name only those of the socket itself. */
	return kind == ARG_SOCKET_OPTION && (int)call->args[index - 1] != SOL_SOCKET ? ARG_INT
										     : kind;
}

static void decode_arg(const struct decoder *decoder, int index)
{
	struct emitter *emitter = decoder->emitter;
	enum arg_kind kind = kind_of(decoder->call, index);
	uint64_t value = decoder->call->args[index];

	switch (kind) {
	case ARG_DIRFD:
		if ((int)value == AT_FDCWD) {
			emit_word(emitter, "AT_FDCWD");
			break;
		}
		__attribute__((fallthrough));
	case ARG_INT:
	case ARG_FD:
	case ARG_PID:
		emit_number(emitter, (int)value);
		break;
	case ARG_LONG:
	case ARG_SIZE:
	case ARG_OFFSET:
		emit_number(emitter, (int64_t)value);
		break;
	case ARG_UID:
	case ARG_GID:
		emit_id(emitter, (uint32_t)value);
		break;
	case ARG_HEX:
		emit_word(emitter, "%#" PRIx64, value);
		break;
	case ARG_MODE:
	case ARG_OPEN_MODE:
		emit_word(emitter, "%#03o", (uint16_t)value);
		break;
	case ARG_SIGNAL:
		emit_signal(emitter, (int)value);
		break;
	case ARG_OPEN_FLAGS ... ARG_SHUTDOWN:
		emit_named(emitter, kind, (uint32_t)value);
		break;
	default:
		if (!decode_pointee(decoder, index))
			emit_pointer(emitter, value);
	}
}

static bool is_shown(const struct call *call, int index)
{
	if (index == MAX_ARGS || call->syscall->args[index] == ARG_NONE)
		return false;
	if (call->syscall->args[index] != ARG_OPEN_MODE)
		return true;

	uint64_t flags = call->args[index - 1];
	return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

int decode_inputs(const struct decoder *decoder)
{
	const struct call *call = decoder->call;
	int index = 0;

	while (is_shown(call, index) && call->syscall->args[index] < ARG_PATH_OUT)
		decode_arg(decoder, index++);
	return index;
}

void decode_rest(const struct decoder *decoder, int first)
{
	for (int index = first; is_shown(decoder->call, index); index++)
		decode_arg(decoder, index);
}
