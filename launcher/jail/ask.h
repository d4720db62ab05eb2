/*
 * The question that --ask puts, on the real terminal. The program has only a private one, and is
 * cut off from the real one for as long as the question stands.
 */
#pragma once

#include <stdatomic.h>

#include "launcher/jail/terminal.h"
#include "tracer/tracer.h"

struct asker {
	/* /dev/tty, and an eventfd that withdraws the question. Both start as -1. */
	int tty, withdrawn;
	atomic_bool closed;
	/* May be NULL. */
	struct terminal *terminal;
};

/* Records the error. */
int asker_open(struct asker *asker);
void asker_release(struct asker *asker);

/* The tracer's callback, for a `struct asker`. With no answer to be had, the call is denied. */
enum answer asker_ask(void *context, const char *call);

/* From another thread: withdraw the standing question, and with `for_good` all later ones. */
void asker_withdraw(struct asker *asker, bool for_good);
