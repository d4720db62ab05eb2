#include "unionfuse/fuse/mount.h"

#include <string.h>

/* In seconds: for what the union will tell us about, and for what it will not. */
#define LASTING 1e8
#define FLEETING 0.5

struct mount *mount_of(fuse_req_t req)
{
	return fuse_req_userdata(req);
}

struct unionfs *fs_of(fuse_req_t req)
{
	return mount_of(req)->fs;
}

struct node *node_of(fuse_req_t req, fuse_ino_t id)
{
	return id == FUSE_ROOT_ID ? union_root(fs_of(req)) : (struct node *)(uintptr_t)id;
}

static fuse_ino_t id_of(const struct mount *mount, const struct node *node)
{
	return node == union_root(mount->fs) ? FUSE_ROOT_ID : (uintptr_t)node;
}

struct fuse_entry_param parameters_of(const struct entry *entry)
{
	return (struct fuse_entry_param){
		.ino = (uintptr_t)entry->node,
		.attr = entry->attributes,
		.attr_timeout = entry->attributes_last ? LASTING : FLEETING,
		.entry_timeout = entry->name_lasts ? LASTING
				 : entry->node	   ? FLEETING
						   : 0,
	};
}

/* A reply fails only if the request was given up, and then nobody is left to tell. */
void reply_status(fuse_req_t req, ssize_t rc)
{
	(void)fuse_reply_err(req, rc < 0 ? (int)-rc : 0);
}

void reply_entry(fuse_req_t req, int rc, const struct entry *entry,
		 const struct fuse_file_info *opened)
{
	struct unionfs *fs = fs_of(req);

	if (rc < 0)
		return reply_status(req, rc);

	struct fuse_entry_param parameters = parameters_of(entry);
	rc = opened ? fuse_reply_create(req, &parameters, opened)
		    : fuse_reply_entry(req, &parameters);
	if (rc < 0 && entry->node)
		union_forget(fs, entry->node, 1);
}

void reply_attributes(fuse_req_t req, int rc, const struct entry *entry)
{
	if (rc < 0)
		return reply_status(req, rc);
	(void)fuse_reply_attr(req, &entry->attributes, parameters_of(entry).attr_timeout);
}

void reply_bytes(fuse_req_t req, const char *bytes, ssize_t length)
{
	if (length < 0)
		return reply_status(req, length);
	(void)fuse_reply_buf(req, bytes, (size_t)length);
}

void reply_count(fuse_req_t req, ssize_t count)
{
	if (count < 0)
		return reply_status(req, count);
	(void)fuse_reply_write(req, (size_t)count);
}

static int forget_contents(void *context, const struct node *node)
{
	const struct mount *mount = context;

	return fuse_lowlevel_notify_inval_inode(mount->session, id_of(mount, node), 0, 0);
}

static void forget_name(void *context, const struct node *dir, const char *name)
{
	const struct mount *mount = context;

	/* Fails if the kernel has nothing to forget. */
	(void)fuse_lowlevel_notify_inval_entry(mount->session, id_of(mount, dir), name,
					       strlen(name));
}

static int store(void *context, const struct node *node, void *bytes, size_t size)
{
	const struct mount *mount = context;
	struct fuse_bufvec data = FUSE_BUFVEC_INIT(size);

	data.buf[0].mem = bytes;
	return fuse_lowlevel_notify_store(mount->session, id_of(mount, node), 0, &data,
					  FUSE_BUF_NO_SPLICE);
}

struct cache_hooks kernel_cache_hooks(struct mount *mount)
{
	return (struct cache_hooks){ forget_contents, forget_name, store, mount };
}
