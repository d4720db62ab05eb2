/*
 * A jail's seccomp filter. It is two programs, of which the kernel takes the stricter answer: the
 * guards, and the user's rules. A call that neither names is allowed whatever its arguments, so
 * the kernel answers it from a bitmap and runs no BPF.
 */
#pragma once

#include <linux/filter.h>

#include "tracer/plan.h"

struct filter {
	/* `rules` may be empty. */
	struct sock_fprog guards, rules;
};

/* Records the error. The caller releases `filter` in either case. */
int filter_build(const struct plan *plan, struct filter *filter);
void filter_release(struct filter *filter);

/* On the calling thread, for good. Allocates nothing. Records the error. */
int filter_load(const struct filter *filter);
