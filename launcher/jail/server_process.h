/*
 * The process that serves the union. It alone holds /dev/fuse, so its death fails every request
 * instead of hanging one. It is in none of the jail's namespaces, so it never meets its own mount.
 */
#pragma once

#include "launcher/jail/plan.h"
#include "launcher/report/notices.h"

struct server_orders {
	const struct jail_plan *plan;
	/* Channels: one gets MESSAGE_READY with the upper layer, the other brings /dev/fuse. */
	int parent, mounter;
	/* The control socket, if this is to be a started jail. Or -1. */
	int listener;
	/* Only to be kept open. May be -1. */
	int claim;
	int ledger_fd;
	uint64_t upper_bytes;
	struct notices *notices;
};

_Noreturn void server_process_main(const struct server_orders *orders);
