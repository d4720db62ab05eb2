/* Mounts that are attached nowhere. Each lives as long as a descriptor into it. */
#pragma once

#include <stdint.h>

/* A new filesystem. `settings` holds "KEY" and "KEY=VALUE", then NULL. */
int detached_new(const char *type, const char *const *settings, unsigned attributes);

/* A private tmpfs (0700, nosuid, nodev), capped in bytes and inodes. 0 is the kernel's default. */
int detached_tmpfs(uint64_t bytes, uint64_t inodes);

/*
 * A private copy of the mounts at and below `path`, with the MOUNT_ATTR_* `attributes` added.
 * Later mounts do not show in it. The mounts below stay attached only while the result is open.
 */
int detached_clone(int dir_fd, const char *path, uint64_t attributes);
