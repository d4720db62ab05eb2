/* No command meets a jail, or a host, with a commit half made. */
#pragma once

#include "launcher/review/stored.h"

/*
 * Finish or roll back each commit that a crash interrupted, saying so on standard error. Call it
 * before starting any run. With none to mend it costs next to nothing.
 */
void recover_commits(void);

/* That, and then stored_open(). */
int recover_and_open(struct stored *jail, const char *name, enum store_access access);
