/*
 * The jail's /dev, /sys and /proc. Init mounts them below `root`, in this order, while its own root
 * is still the host's. Every function records its error.
 */
#pragma once

#include "launcher/limits/caps.h"

/* A few harmless devices, private terminals and /dev/shm. It is left writable. */
int system_mount_dev(int root, struct tmpfs_caps scratch);

/* Read-only, and only what describes the processors and the memory. */
int system_mount_sys(int root);

int system_mount_proc(int root);

/* Make the kernel's controls in /proc read-only, and its secrets empty. */
int system_cover_proc(int root);

/* Cover `path` with an empty directory, or a file that does not open. Records no error. */
int system_mask(int root, const char *path);
