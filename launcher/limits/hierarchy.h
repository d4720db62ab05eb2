/* Where in the host's cgroup hierarchies a jail's cgroup may go. */
#pragma once

enum resource {
	RESOURCE_CPU,
	RESOURCE_MEMORY,
	RESOURCE_PIDS,
	RESOURCE_COUNT
};

enum cgroup_version {
	CGROUP_V1,
	CGROUP_V2,
	CGROUP_VERSION_COUNT
};

/* Names a cgroup (v2) that was delegated for jails, to use in place of the one we are in. */
#define CGROUP_VARIABLE "UNIONJAIL_CGROUP"

/*
 * The directory in which we may make a cgroup that controls `resource`, for the caller to free,
 * or NULL. It is that of our own cgroup, so that the limits on us keep binding the jail.
 */
char *hierarchy_parent(enum resource resource, enum cgroup_version *version);
