/*
 * Steps for building a tree of mounts. Paths are reached from a descriptor and never through a
 * symbolic link, so that nothing in a base or a stored jail can steer a mount elsewhere.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "launcher/limits/caps.h"

/* Attach the detached `tree` at `path`. A negative `tree` is passed on as the result. */
int mounting_attach(int tree, int dir_fd, const char *path);

/* Attach at `path` a copy of the mounts at `source`, with the MOUNT_ATTR_* `attributes` added. */
int mounting_bind(int source_dir_fd, const char *source, int dir_fd, const char *path,
		  uint64_t attributes);

/* Attach a new tmpfs, and return a descriptor of it. */
int mounting_tmpfs(int dir_fd, const char *path, mode_t mode, struct tmpfs_caps caps);

/* Only the one mount at `path`, not those below it. */
int mounting_make_read_only(int dir_fd, const char *path);

/* Make what is missing of `path`: its directories, and at the end a directory or an empty file. */
int mounting_make_point(int dir_fd, const char *path, bool directory);
