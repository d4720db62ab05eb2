/*
 * To the caller's shell, the supervisor stands for the program: it passes on the signals that it
 * gets, and stops and continues along with it.
 */
#pragma once

#include <signal.h>

#include "launcher/jail/ask.h"
#include "launcher/jail/terminal.h"

struct job {
	/* Borrowed. */
	int init_channel;
	struct terminal *terminal;
	struct asker *asker;
	/* A stopped supervisor watches no limit, so then the program may not make it stop. */
	bool limited;

	/* A signalfd. */
	int signals;
	sigset_t usual_mask;
	bool program_stopped, suspend_asked;
	/* The last signal that asked for an end, or 0. */
	int ending_signal;
};

/* Before any thread starts, since threads inherit the blocking. Records the error. */
int job_catch_signals(struct job *job);

/* When `signals` is readable. */
void job_forward_signal(struct job *job);

void job_program_stopped(struct job *job, int signal);

/* Let signals act on the supervisor again. */
void job_release(struct job *job);
