/*
 * One run, from the birth of init until the last of its processes is dead.
 *
 *	supervisor			the caller's namespaces and ids; the tracer and the relays
 *	|- server			sole holder of /dev/fuse; a started jail has its own
 *	|- mounter			makes or enters the union's mount, makes init, and exits
 *	`- init (pid 1)			user, mount, pid, net, ipc, uts and cgroup namespaces
 *	   `- the program		no capabilities, and the seccomp filter
 *
 * The server and init die with the supervisor, and the jail dies with init. If either of them dies
 * first, the supervisor ends the rest.
 */
#pragma once

#include "launcher/jail/serving.h"
#include "launcher/jail/tracing.h"
#include "launcher/limits/limits.h"
#include "launcher/report/outcome.h"

struct run {
	const struct jail_plan *plan;
	struct limiter *limiter;
	struct serving *serving;
	struct tracing *tracing;
	/* The caller had SIGCHLD ignored, and so shall the program. */
	bool ignores_children;
};

/*
 * Fills in the wait status, the usage, and whether the network was tried. Also ends a server of
 * our own. Records the error.
 */
int supervise(const struct run *run, struct outcome *outcome);
