/* The libfuse callbacks: each unpacks a request, calls the union, and replies. */
#pragma once

#include "unionfuse/fuse/mount.h"

extern const struct fuse_lowlevel_ops union_operations;
