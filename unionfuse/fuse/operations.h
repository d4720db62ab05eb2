/* The libfuse callbacks: each unpacks a request, calls the union, and replies. */
#pragma once

#include "unionfuse/fuse/libfuse.h"
#include "unionfuse/live.h"

/* The session's user data. */
struct mount {
	struct unionfs *fs;
	struct fuse_session *session;
	bool superuser;
	/* The kernel keeps its cache true around writes that bypass it. */
	bool can_bypass;
};

extern const struct fuse_lowlevel_ops union_operations;

/* What has the kernel forget what it has cached of this mount. */
struct cache_hooks kernel_cache_hooks(struct mount *mount);
