/*
 * The threads that read requests. One leads: it alone reads, so that a request wakes no other.
 * A second stands by, and takes over when one request has kept the leader for a moment. So a slow
 * file holds up only its own caller, and an idle mount has no timer running.
 */
#pragma once

#include "unionfuse/fuse/libfuse.h"

struct crew;

/* `ended_fd`, an eventfd, is signalled when the connection ends. */
int crew_start(struct fuse_session *session, int ended_fd, struct crew **result);

/* For a callback that is about to wait: have the standby take over now. */
void crew_step_aside(void);

/* After that: wait for the threads, and free the crew. Returns what ended it, if not an unmount. */
int crew_finish(struct crew *crew);
