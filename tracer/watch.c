#include "tracer/watch.h"

#include <limits.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "tracer/address.h"
#include "tracer/proc.h"
#include "tracer/tally.h"

char *watch_program(struct memory *memory, const struct call *call)
{
	int arg = find_arg(call->syscall, ARG_PATH, 0);
	char path[PATH_MAX];

	if (memory_read_string(memory, call->args[arg], path, sizeof(path)) < 0)
		return xstrdup("(unreadable)");

	AUTO_FREE char *start = path[0] == '/' ? NULL : proc_start_of(memory->tid, call, arg);
	return start ? path_from(start, path) : xstrdup(path);
}

static void note(struct memory *memory, uint64_t at, uint64_t size, struct tally *addresses)
{
	struct address address;

	if (address_read(memory, at, size, &address) && address.text[0])
		tally_add(addresses, address.text);
}

void watch_addresses(struct memory *memory, const struct call *call, struct tally *addresses)
{
	int arg = find_arg(call->syscall, ARG_SOCKADDR, 0);

	if (arg >= 0) {
		note(memory, call->args[arg], call->args[arg + 1], addresses);
		return;
	}

	/* An mmsghdr starts with a msghdr, and the kernel sends no more than UIO_MAXIOV of them. */
	bool several = call->syscall->args[1] == ARG_MESSAGES;
	size_t count = several ? MIN((uint32_t)call->args[2], UIO_MAXIOV) : 1;
	for (size_t i = 0; i < count; i++) {
		struct msghdr header;

		if (!memory_read(memory, call->args[1] + i * sizeof(struct mmsghdr), &header,
				 sizeof(header)))
			return;
		note(memory, (uintptr_t)header.msg_name, header.msg_namelen, addresses);
	}
}
