/* One jail's cgroup: a directory in each hierarchy that can hold one of its limits. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "launcher/limits/hierarchy.h"
#include "launcher/options.h"

struct cgroup;

/*
 * Takes on those of the `limits` that are set and that this host lets us control, which may be
 * none. Records the error. In every case the caller removes the result.
 */
int cgroup_make(const struct limits *limits, struct cgroup **result);
void cgroup_remove(struct cgroup *cgroup);

/* "cgroup-v1" or "cgroup-v2", or NULL when `resource` is left to other means. */
const char *cgroup_means(const struct cgroup *cgroup, enum resource resource);

/* These record the error. Each figure is 0 when the cgroup does not control its resource. */
int cgroup_admit(struct cgroup *cgroup, pid_t pid);
int cgroup_cpu_time(const struct cgroup *cgroup, uint64_t *nanoseconds);
int cgroup_memory_kills(const struct cgroup *cgroup, uint64_t *count);
