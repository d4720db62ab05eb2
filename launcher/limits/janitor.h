/*
 * A cgroup outlives its maker, so a process stands by to remove it. It has a session of its own
 * and ignores signals. Should it be killed as well, the next jail clears up (cgroup.c).
 */
#pragma once

#include <stddef.h>
#include <sys/types.h>

struct janitor {
	/* 0 when none was started. */
	pid_t pid;
	int lifeline;
	char *const *directories;
	size_t count;
};

/* Start it before making the `directories`, which it borrows. Some may be NULL, or repeat. */
int janitor_start(struct janitor *janitor, char *const *directories, size_t count);

/* Returns when the directories and the janitor are gone. */
void janitor_finish(struct janitor *janitor);
