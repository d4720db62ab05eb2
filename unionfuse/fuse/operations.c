/*
 * Opens send no message, so there are no file handles: a request names a node, whose id is its
 * address, and FORGET is the only word that a file is no longer in use.
 */
#include "unionfuse/fuse/operations.h"

#include <fcntl.h>
#include <string.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "unionfuse/edit.h"
#include "unionfuse/fuse/data.h"

/* FUSE_SET_ATTR_KILL_SUID, which later releases of libfuse no longer define in every header. */
#define KILL_SET_ID (1 << 11)

static void on_init(void *context, struct fuse_conn_info *connection)
{
	struct mount *mount = context;
	/* Among what this leaves out, ATOMIC_O_TRUNC would put truncation in the OPEN we never see.
	 */
	unsigned wanted = FUSE_CAP_ASYNC_READ | FUSE_CAP_ASYNC_DIO | FUSE_CAP_DONT_MASK |
			  FUSE_CAP_READDIRPLUS | FUSE_CAP_CACHE_SYMLINKS | FUSE_CAP_SPLICE_WRITE;

	/* It implies default_permissions. */
	if (!mount->superuser)
		wanted |= FUSE_CAP_POSIX_ACL;
	connection->want = wanted & connection->capable;
	mount->can_bypass = kernel_can_bypass(connection);
}

static void on_lookup(fuse_req_t req, fuse_ino_t dir, const char *name)
{
	struct entry entry;

	reply_entry(req, union_entry(fs_of(req), node_of(req, dir), name, &entry), &entry, NULL);
}

static void on_forget_multi(fuse_req_t req, size_t count, struct fuse_forget_data *items)
{
	for (size_t i = 0; i < count; i++)
		union_forget(fs_of(req), node_of(req, items[i].ino), items[i].nlookup);
	fuse_reply_none(req);
}

static void on_forget(fuse_req_t req, fuse_ino_t id, uint64_t references)
{
	on_forget_multi(req, 1, &(struct fuse_forget_data){ id, references });
}

static void on_getattr(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *file)
{
	struct entry entry;

	(void)file;
	reply_attributes(req, union_revalidate(fs_of(req), node_of(req, id), &entry), &entry);
}

/*
 * The kernel asks to set nothing for chown(-1, -1), and before a write that takes a file's set-id
 * bits or its capabilities. Root's write takes only the capabilities, which have gone by then.
 */
static unsigned meant_by_nothing(fuse_req_t req, fuse_ino_t id)
{
	bool for_capabilities = union_just_lost_capabilities(fs_of(req), node_of(req, id));

	return for_capabilities && fuse_req_ctx(req)->uid == 0 ? 0 : DROP_SET_ID;
}

static void on_setattr(fuse_req_t req, fuse_ino_t id, struct stat *wanted, int given,
		       struct fuse_file_info *file)
{
	static const struct {
		int given;
		unsigned what;
	} fields[] = {
		{ FUSE_SET_ATTR_MODE, SET_MODE },   { FUSE_SET_ATTR_UID, SET_UID },
		{ FUSE_SET_ATTR_GID, SET_GID },	    { FUSE_SET_ATTR_SIZE, SET_SIZE },
		{ FUSE_SET_ATTR_ATIME, SET_ATIME }, { FUSE_SET_ATTR_MTIME, SET_MTIME },
		{ KILL_SET_ID, DROP_SET_ID },
	};
	unsigned what = given ? 0 : meant_by_nothing(req, id);
	struct entry entry;

	(void)file;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		what |= given & fields[i].given ? fields[i].what : 0;
	if (given & FUSE_SET_ATTR_ATIME_NOW)
		wanted->st_atim.tv_nsec = UTIME_NOW;
	if (given & FUSE_SET_ATTR_MTIME_NOW)
		wanted->st_mtim.tv_nsec = UTIME_NOW;

	int rc = union_setattr(fs_of(req), node_of(req, id), wanted, what, NULL);
	if (rc == 0)
		rc = union_revalidate(fs_of(req), node_of(req, id), &entry);
	/*
	 * `cp -p` and `sed -i` give a file away and then set its ACL, which the kernel allows only
	 * to the owner. So it goes on taking root for that, in a reply that no stat will use.
	 */
	if (rc == 0 && mount_of(req)->superuser && what & SET_UID && entry.attributes.st_uid != 0) {
		entry.attributes.st_uid = 0;
		return (void)fuse_reply_attr(req, &entry.attributes, 0);
	}
	reply_attributes(req, rc, &entry);
}

/* Only a mount without default_permissions asks. Root may do anything but run what nobody may. */
static void on_access(fuse_req_t req, fuse_ino_t id, int mask)
{
	struct stat st = { .st_mode = S_IFDIR };
	int rc = mask & X_OK ? union_getattr(fs_of(req), node_of(req, id), &st) : 0;

	reply_status(req, rc == 0 && !S_ISDIR(st.st_mode) && !(st.st_mode & 0111) ? -EACCES : rc);
}

static void on_readlink(fuse_req_t req, fuse_ino_t id)
{
	AUTO_FREE char *target = NULL;
	int rc = union_readlink(fs_of(req), node_of(req, id), &target);

	reply_bytes(req, target, rc < 0 ? rc : (ssize_t)strlen(target));
}

static void create(fuse_req_t req, fuse_ino_t dir, const char *name, struct creation creation,
		   const struct fuse_file_info *opened)
{
	const struct fuse_ctx *caller = fuse_req_ctx(req);
	struct entry entry = { .name_lasts = true, .attributes_last = true };

	creation.uid = caller->uid;
	creation.gid = caller->gid;
	creation.umask = caller->umask;

	int rc = union_create(fs_of(req), node_of(req, dir), name[0] ? name : NULL, &creation,
			      &entry.node, &entry.attributes);
	/* The host has made the file since the kernel last asked. This has it look again. */
	if (rc == -EEXIST && opened && !(opened->flags & O_EXCL))
		rc = -ESTALE;
	reply_entry(req, rc, &entry, opened);
}

static void on_create(fuse_req_t req, fuse_ino_t dir, const char *name, mode_t mode,
		      struct fuse_file_info *file)
{
	prepare_creator(mount_of(req), file);
	create(req, dir, name, (struct creation){ .mode = S_IFREG | (mode & ALLPERMS) }, file);
}

static void on_mknod(fuse_req_t req, fuse_ino_t dir, const char *name, mode_t mode, dev_t rdev)
{
	create(req, dir, name, (struct creation){ .mode = mode, .rdev = rdev }, NULL);
}

static void on_mkdir(fuse_req_t req, fuse_ino_t dir, const char *name, mode_t mode)
{
	create(req, dir, name, (struct creation){ .mode = S_IFDIR | (mode & ALLPERMS) }, NULL);
}

static void on_symlink(fuse_req_t req, const char *target, fuse_ino_t dir, const char *name)
{
	create(req, dir, name, (struct creation){ .mode = S_IFLNK | 0777, .target = target }, NULL);
}

static void on_link(fuse_req_t req, fuse_ino_t id, fuse_ino_t dir, const char *name)
{
	struct entry entry = { node_of(req, id), .name_lasts = true, .attributes_last = true };

	reply_entry(req,
		    union_link(fs_of(req), entry.node, node_of(req, dir), name, &entry.attributes),
		    &entry, NULL);
}

static void on_unlink(fuse_req_t req, fuse_ino_t dir, const char *name)
{
	reply_status(req, union_unlink(fs_of(req), node_of(req, dir), name));
}

static void on_rmdir(fuse_req_t req, fuse_ino_t dir, const char *name)
{
	reply_status(req, union_rmdir(fs_of(req), node_of(req, dir), name));
}

static void on_rename(fuse_req_t req, fuse_ino_t from, const char *from_name, fuse_ino_t to,
		      const char *to_name, unsigned flags)
{
	reply_status(req, union_rename(fs_of(req), node_of(req, from), from_name, node_of(req, to),
				       to_name, flags));
}

struct batch {
	fuse_req_t req;
	char *bytes;
	size_t length, capacity;
};

static bool batch_fits(void *context, const char *name)
{
	const struct batch *batch = context;

	return fuse_add_direntry_plus(batch->req, NULL, 0, name, NULL, 0) <=
	       batch->capacity - batch->length;
}

static void batch_add(void *context, const char *name, const struct entry *entry, off_t cookie)
{
	struct batch *batch = context;
	struct fuse_entry_param parameters = parameters_of(entry);

	batch->length +=
		fuse_add_direntry_plus(batch->req, batch->bytes + batch->length,
				       batch->capacity - batch->length, name, &parameters, cookie);
}

static void on_readdirplus(fuse_req_t req, fuse_ino_t id, size_t size, off_t cookie,
			   struct fuse_file_info *file)
{
	AUTO_FREE char *bytes = xrealloc(NULL, size, 1);
	struct batch batch = { req, bytes, 0, size };
	int rc = union_readdir(fs_of(req), node_of(req, id), cookie,
			       &(struct reader){ batch_fits, batch_add, &batch });

	(void)file;
	reply_bytes(req, bytes, rc < 0 ? rc : (ssize_t)batch.length);
}

static void on_statfs(fuse_req_t req, fuse_ino_t id)
{
	struct statvfs info;
	int rc = union_statvfs(fs_of(req), &info);

	(void)id;
	if (rc < 0)
		return reply_status(req, rc);
	(void)fuse_reply_statfs(req, &info);
}

/* With no `name`, the list of names. A size of 0 asks how large the answer is. */
static void on_getxattr(fuse_req_t req, fuse_ino_t id, const char *name, size_t size)
{
	AUTO_FREE char *bytes = xrealloc(NULL, size, 1);
	ssize_t length = name ? union_getxattr(fs_of(req), node_of(req, id), name, bytes, size)
			      : union_listxattr(fs_of(req), node_of(req, id), bytes, size);

	if (size > 0 || length < 0)
		return reply_bytes(req, bytes, length);
	(void)fuse_reply_xattr(req, (size_t)length);
}

static void on_listxattr(fuse_req_t req, fuse_ino_t id, size_t size)
{
	on_getxattr(req, id, NULL, size);
}

static void on_setxattr(fuse_req_t req, fuse_ino_t id, const char *name, const char *value,
			size_t size, int flags)
{
	reply_status(req, union_setxattr(fs_of(req), node_of(req, id), name, value, size, flags));
}

static void on_removexattr(fuse_req_t req, fuse_ino_t id, const char *name)
{
	reply_status(req, union_removexattr(fs_of(req), node_of(req, id), name));
}

/* Without callbacks for them, the kernel keeps locks itself, on an inode that outlives copy-up. */
const struct fuse_lowlevel_ops union_operations = {
	.init = on_init,
	.lookup = on_lookup,
	.forget = on_forget,
	.forget_multi = on_forget_multi,
	.getattr = on_getattr,
	.setattr = on_setattr,
	.access = on_access,
	.readlink = on_readlink,
	.create = on_create,
	.mknod = on_mknod,
	.mkdir = on_mkdir,
	.symlink = on_symlink,
	.link = on_link,
	.unlink = on_unlink,
	.rmdir = on_rmdir,
	.rename = on_rename,
	.open = on_open,
	.opendir = on_open,
	.read = on_read,
	.write = on_write,
	.copy_file_range = on_copy_file_range,
	.fallocate = on_fallocate,
	.lseek = on_lseek,
	.fsync = on_fsync,
	.fsyncdir = on_fsync,
	.readdirplus = on_readdirplus,
	.statfs = on_statfs,
	.getxattr = on_getxattr,
	.listxattr = on_listxattr,
	.setxattr = on_setxattr,
	.removexattr = on_removexattr,
};
