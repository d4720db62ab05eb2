#include "unionfuse/fuse/data.h"

#include <fcntl.h>

#include "unionfuse/edit.h"
#include "unionfuse/fuse/crew.h"
#include "unionfuse/fuse/wire.h"
#include "unionfuse/handle.h"

/* In bytes. Splicing saves a copy, and costs two system calls more. */
#define WORTH_SPLICING 32768

/* The file handle of a writer that bypasses the page cache. All others have 0. */
#define BYPASSING 1

/* Before protocol 7.46 the kernel may drop cached pages only ahead of such a write, or not at all.
 */
bool kernel_can_bypass(const struct fuse_conn_info *connection)
{
	return connection->proto_minor >= 46;
}

void prepare_creator(const struct mount *mount, struct fuse_file_info *file)
{
	file->keep_cache = 1;
	/* It can neither read nor map, so a copy in the kernel's cache would only cost time. */
	file->direct_io = mount->can_bypass && (file->flags & O_ACCMODE) == O_WRONLY;
	file->fh = file->direct_io ? BYPASSING : 0;
}

/* One ENOSYS, and the kernel opens files (or directories) by itself from then on. */
void on_open(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *file)
{
	(void)id;
	(void)file;
	reply_status(req, -ENOSYS);
}

void on_read(fuse_req_t req, fuse_ino_t id, size_t size, off_t offset, struct fuse_file_info *file)
{
	AUTO_UNPIN struct handle *data = NULL;
	int rc = union_pin_contents(fs_of(req), node_of(req, id), &data);
	struct fuse_bufvec source = FUSE_BUFVEC_INIT(size);

	(void)file;
	if (rc < 0)
		return reply_status(req, rc);
	if (size < WORTH_SPLICING) {
		char bytes[WORTH_SPLICING];

		return reply_bytes(req, bytes, SYS(pread(data->fd, bytes, size, offset)));
	}
	source.buf[0].flags = FUSE_BUF_IS_FD | FUSE_BUF_FD_SEEK;
	source.buf[0].fd = data->fd;
	source.buf[0].pos = offset;
	(void)fuse_reply_data(req, &source, 0);
}

/* The kernel does part of this before a cached write, and none before one that bypasses it. */
static int drop_privileges(fuse_req_t req, fuse_ino_t id)
{
	int rc = union_drop_privileges(fs_of(req), node_of(req, id), wire_write_drops_set_id());

	/* A negative offset spares the cached data. */
	return rc == 1 ? fuse_lowlevel_notify_inval_inode(mount_of(req)->session, id, -1, 0) : rc;
}

/*
 * The kernel moves the end of the file before it drops the cached last page, and for that moment a
 * reader would see zeros. The page may be locked by a READ that is still in the queue.
 */
static void drop_readers_pages(fuse_req_t req, fuse_ino_t id)
{
	if (!union_was_read(fs_of(req), node_of(req, id)))
		return;
	crew_step_aside();
	(void)fuse_lowlevel_notify_inval_inode(mount_of(req)->session, id, 0, 0);
}

void on_write(fuse_req_t req, fuse_ino_t id, const char *bytes, size_t size, off_t offset,
	      struct fuse_file_info *file)
{
	const struct mount *mount = mount_of(req);
	bool drops = file->fh == BYPASSING || wire_write_drops_set_id();
	ssize_t written = drops ? drop_privileges(req, id) : 0;
	off_t placed = offset;

	/* The kernel's idea of the end may be from before the host's last edit. */
	if (written == 0 && file->flags & O_APPEND && !file->writepage)
		written = union_append(mount->fs, node_of(req, id), bytes, size, &placed);
	else if (written == 0)
		written = union_pwrite(mount->fs, node_of(req, id), bytes, size, offset);

	if (file->fh == BYPASSING)
		drop_readers_pages(req, id);

	/* The kernel would take part of a mapping's pages for all of them. */
	bool lost = file->writepage && written != (ssize_t)size;
	reply_count(req, lost && written >= 0 ? -ENOSPC : written);
	/* And it would go on showing what the file does not hold. */
	if (lost || placed != offset)
		(void)fuse_lowlevel_notify_inval_inode(mount->session, id, 0, 0);
}

void on_copy_file_range(fuse_req_t req, fuse_ino_t from, off_t from_offset,
			struct fuse_file_info *from_file, fuse_ino_t to, off_t to_offset,
			struct fuse_file_info *to_file, size_t size, int flags)
{
	(void)from_file;
	(void)to_file;
	(void)flags;
	reply_count(req, union_copy_range(fs_of(req), node_of(req, from), from_offset,
					  node_of(req, to), to_offset, size));
}

void on_fallocate(fuse_req_t req, fuse_ino_t id, int mode, off_t offset, off_t length,
		  struct fuse_file_info *file)
{
	(void)file;
	reply_status(req, union_fallocate(fs_of(req), node_of(req, id), mode, offset, length));
}

void on_lseek(fuse_req_t req, fuse_ino_t id, off_t offset, int whence, struct fuse_file_info *file)
{
	off_t found = union_lseek(fs_of(req), node_of(req, id), offset, whence);

	(void)file;
	if (found < 0)
		return reply_status(req, found);
	(void)fuse_reply_lseek(req, found);
}

void on_fsync(fuse_req_t req, fuse_ino_t id, int data_only, struct fuse_file_info *file)
{
	(void)file;
	if (union_syncs(fs_of(req)))
		crew_step_aside();
	reply_status(req, union_fsync(fs_of(req), node_of(req, id), data_only));
}
