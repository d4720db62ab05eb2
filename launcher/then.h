/* What becomes of an unnamed run's changes: --then, or the question in its place. */
#pragma once

#include "launcher/options.h"
#include "launcher/recover.h"
#include "launcher/review/changes.h"

/* Before the run: refuse a `--then` that could not be honoured afterwards. Records the error. */
int then_check(enum then then, const struct view *view);

/*
 * Decide what becomes of an unnamed run's changes, once all of its processes are dead and the
 * terminal is ours again. Returns 0, or STATUS_PARTIAL when a commit that was asked for did not
 * happen in full (the rest is then kept under a name, and the user told), or a negative errno.
 */
int then_decide(enum then then, const struct changes *changes);
