/* The jail's own network namespace, which has loopback alone. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "launcher/jail/identity.h"
#include "launcher/jail/traffic.h"

/* A network namespace takes as long to make as all the mounts, so a thread makes it meanwhile. */
struct network_job {
	pthread_t thread;
	bool threaded;
	/* The namespace, or a negative errno. */
	int result;
};

void network_begin(struct network_job *job);

/* Enter the namespace and open its counters, through the jail's own /proc. Records the error. */
int network_join(struct network_job *job, const struct identity *identity, int root,
		 int counters[NETWORK_COUNTERS]);
