/*
 * The caller's terminal, relayed to a private one in the jail.
 *
 * To pass keys on, the supervisor must hold the terminal: make it raw, and read all that is typed.
 * In a pipeline or in the background that would rob other programs, so there the program starts
 * as a background job of the private terminal, and the supervisor holds the real one only after
 * the kernel has stopped the program for wanting it.
 */
#pragma once

#include <stdbool.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "launcher/jail/streams.h"

/* How the private terminal starts out. */
struct terminal_setup {
	struct termios modes;
	struct winsize size;
	bool foreground;
};

struct terminal;

/* NULL if no stream is a terminal. Every function below accepts NULL. */
struct terminal *terminal_new(const struct streams *streams, struct terminal_setup *setup);

/* Takes over the private terminal's `master`, and starts relaying. Records the error. */
int terminal_start(struct terminal *terminal, int master);

/*
 * The program wants the terminal. In the background, `may_stop` has us stop until we are in the
 * foreground. False if it was held already, or cannot be.
 */
bool terminal_demand(struct terminal *terminal, bool may_stop);

/* Give it back before we stop. */
void terminal_release(struct terminal *terminal);

/* Whether the program is to have the terminal, and we are in its foreground. */
bool terminal_is_ours(const struct terminal *terminal);

/* After a demand, or after we were stopped: hold it if it is ours. */
void terminal_resume(struct terminal *terminal);

/* While paused, the terminal is in the user's modes and nothing passes in either direction. */
void terminal_pause(struct terminal *terminal, bool paused);

/* Whether the suspend key has been passed on since the last call. */
bool terminal_suspend_typed(struct terminal *terminal);

void terminal_resize(struct terminal *terminal);

/* Once the jail's processes are gone: deliver what is left, restore the modes, and release it. */
void terminal_finish(struct terminal *terminal);
