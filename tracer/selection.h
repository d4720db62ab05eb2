/* CALLS, as options spell it: "unlink, @net, =open, !socketpair". */
#pragma once

#include <stdint.h>

#include "tracer/syscalls.h"

/* How a list came to hold a call. Where two rules meet, the closer one wins. */
enum closeness {
	NOT_SELECTED,
	BY_ALL,
	BY_GROUP,
	/* Another way to the same end, as sendfile is to write. Only refusals go this far. */
	BY_DETOUR,
	BY_FAMILY,
	BY_NAME,
};

struct selection {
	uint8_t closeness[MAX_SYSCALLS][VARIANTS];
};

/* Records the error, with the nearest valid name. */
int selection_parse(const char *list, struct selection *selection);

/* One call, without its family. Records the error in the same way. */
int parse_syscall(const char *name, const struct syscall **syscall);
