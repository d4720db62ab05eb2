/* A bind bypasses the union, and so its path rules. This finds what they would have protected. */
#pragma once

#include "launcher/jail/plan.h"

/* `path` is hidden, or else read-only, with all below it. */
typedef void exposure_visitor(void *context, const char *path, bool hidden);

/* Visit the topmost such paths that exist below the host's `bind`. Records the error. */
int exposure_each(const struct jail_plan *plan, const char *bind, exposure_visitor *visit,
		  void *context);
