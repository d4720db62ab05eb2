/*
 * What the program gets for standard input, output and error. Through /proc/self/fd it could open
 * any of the caller's own descriptors again with all the access of their owner, so it gets none of
 * them but the null device and its kin:
 *
 *	a terminal			a private one (terminal.h)
 *	a regular file as input		the same file, mounted read-only (input_file.h)
 *	anything else			a pipe (relay.h), and one pipe if 1 and 2 lead to one file
 */
#pragma once

#include <stdbool.h>

#include "launcher/jail/identity.h"

enum {
	STREAM_COUNT = 3
};

enum stream_kind {
	STREAM_CLOSED,
	STREAM_DIRECT,
	STREAM_TERMINAL,
	STREAM_FILE,
	STREAM_RELAYED,
	/* Standard error, where standard output goes. */
	STREAM_JOINED,
};

struct stream {
	enum stream_kind kind;
	/* The program's descriptor, for a file or a relay. */
	int inner;
	struct relay *relay;
};

struct streams {
	struct stream each[STREAM_COUNT];
};

/* First of all: keep our own descriptors from taking the numbers of closed streams. */
int streams_reserve(void);

/* In the supervisor, before it forks init. In every case it calls streams_finish. */
int streams_prepare(const struct identity *identity, struct streams *streams);

/* In the program's process. `terminal` is the private one, or -1. */
int streams_install(const struct streams *streams, int terminal);

/* In the supervisor, after its last fork. */
int streams_start(struct streams *streams);

/* As relay_finish. Leaves the caller's input where the program left its own. Records the error. */
int streams_finish(struct streams *streams, bool patient);
