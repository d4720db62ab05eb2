/* Between the kernel's terms and the union's: node ids, replies, and what its caches may keep. */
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

struct mount *mount_of(fuse_req_t req);
struct unionfs *fs_of(fuse_req_t req);
struct node *node_of(fuse_req_t req, fuse_ino_t id);

struct fuse_entry_param parameters_of(const struct entry *entry);

/* Each takes a negative errno for a result too. `opened` is for CREATE, and NULL otherwise. */
void reply_status(fuse_req_t req, ssize_t rc);
void reply_entry(fuse_req_t req, int rc, const struct entry *entry,
		 const struct fuse_file_info *opened);
void reply_attributes(fuse_req_t req, int rc, const struct entry *entry);
void reply_bytes(fuse_req_t req, const char *bytes, ssize_t length);
void reply_count(fuse_req_t req, ssize_t count);

/* What has the kernel forget what it has cached of this mount. */
struct cache_hooks kernel_cache_hooks(struct mount *mount);
