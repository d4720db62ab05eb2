/*
 * Mounts that are attached nowhere, also for a caller without privilege: a child makes them in a
 * user namespace of its own, and they outlive it.
 */
#pragma once

#include <stdint.h>

/* As detached_tmpfs() and detached_clone(). -EPERM where user namespaces are not allowed. */
int private_tmpfs(uint64_t bytes);
int private_clone(const char *path, uint64_t attributes);
