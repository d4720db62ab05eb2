/* Who owns a committed file, and with which mode. */
#pragma once

#include "launcher/commit/plan.h"

/*
 * Fill in the owner and mode of an order for a file in the directory `parent`. `original` is the
 * host's version, or all zero. Says so when it drops a set-id bit. Returns false if the original's
 * owner is one that we cannot give a file.
 */
bool decide_ownership(struct order *order, const struct view *view, const struct stat *original,
		      const struct stat *parent);
