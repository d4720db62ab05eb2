/* Socket addresses in a task's memory. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "tracer/memory.h"

struct address {
	int family;
	/* "10.0.0.1:80", "[::1]:80", "/run/socket" or "@abstract". Empty for other families. */
	char text[sizeof(struct sockaddr_un)];
};

/* False when there is none to read. */
bool address_read(struct memory *memory, uint64_t at, uint64_t size, struct address *address);
