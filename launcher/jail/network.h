/* The jail's network: loopback alone, or the host's without its abstract Unix sockets. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "launcher/jail/identity.h"

/* A network namespace takes as long to make as all the mounts, so a thread makes it meanwhile. */
struct network_job {
	pthread_t thread;
	bool threaded;
	/* The namespace, or a negative errno. */
	int result;
};

/* The namespace's counters, of IPv4 and of IPv6. -1 where there are none. */
enum {
	NETWORK_COUNTERS = 2
};

void network_begin(struct network_job *job);

/* Enter the namespace and open its counters, through the jail's own /proc. Records the error. */
int network_join(struct network_job *job, const struct identity *identity, int root,
		 int counters[NETWORK_COUNTERS]);

/* Whether the jail has tried to reach beyond loopback, or to resolve a name. */
bool network_was_tried(const int counters[NETWORK_COUNTERS]);

/*
 * On the host's network: cut the caller and its children off from the abstract Unix sockets that
 * others made. Needs no_new_privs. Records the error.
 */
int network_shield_host(void);
