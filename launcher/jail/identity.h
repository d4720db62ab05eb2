/*
 * Who the program is, inside the jail and on the host.
 *
 * An ordinary user can map one id: their own. For root, every id is shifted into the upper half of
 * the host's range, which no account uses, so that root in the jail is nobody on the host.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct identity {
	bool shifted;
	/* Root in a container may lack the capabilities to mount and to read every file. */
	bool restricted;
	uid_t uid, host_uid;
	gid_t gid, host_gid;
	/* How many consecutive ids are mapped. */
	uint32_t count;
};

/* Every function records its error. */

int identity_choose(struct identity *identity);

/* Map the ids of the user namespace that `pid` has just made. 0 is the caller. */
int identity_map(const struct identity *identity, pid_t pid);

/* The same from inside the jail's user namespace, for one nested in it. */
int identity_map_nested(const struct identity *identity, pid_t pid);

/* Give such a namespace every id that the caller's has, under the same number. */
int identity_map_unchanged(pid_t pid);

/* Take the program's ids, inside the jail's user namespace. Capabilities stay. */
int identity_assume(const struct identity *identity);

/* Make the calling thread of the supervisor reach files under the program's ids. */
int identity_assume_for_files(const struct identity *identity);
