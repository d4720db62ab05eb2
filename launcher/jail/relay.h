/*
 * A relay is a pipe for the program, and a thread that joins it to one of the caller's streams. The
 * program then holds nothing of the host's that it could open again with more access.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct relay;

/*
 * `outer` is borrowed. An input relay takes from it only as much as the program has read, so the
 * rest is left for whoever reads next. The program's end of the pipe is put in `inner`.
 */
int relay_new(int outer, bool input, struct relay **result, int *inner);

/* The caller blocks SIGIO and SIGPIPE first. */
int relay_start(struct relay *relay);

/*
 * Once the jail's processes are gone: deliver what is left, and release the relay. Unless
 * `patient`, it gives up on a reader that takes nothing. Returns the error that lost data, if any.
 */
int relay_finish(struct relay *relay, bool patient);
