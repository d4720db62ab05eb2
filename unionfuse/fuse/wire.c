#include "unionfuse/fuse/wire.h"

#include <errno.h>
#include <linux/fuse.h>
#include <unistd.h>

/*
 * Without the first, lookups in one directory wait for each other. Without the second, the kernel
 * asks before every write whether the file has capabilities to lose.
 */
#define EXTRA_FEATURES (FUSE_PARALLEL_DIROPS | FUSE_HANDLE_KILLPRIV_V2)

enum {
	/* libfuse's largest write, and one more for the headers. */
	REQUEST_PAGES = 256 + 1
};

/* What to add to this thread's next reply. */
static _Thread_local uint32_t features_due;
static _Thread_local uint32_t write_flags;

size_t wire_buffer_size(void)
{
	return REQUEST_PAGES * (size_t)getpagesize();
}

void wire_amend_request(void *request, size_t length)
{
	struct fuse_in_header *header = request;
	void *body = header + 1;

	if (header->opcode == FUSE_INIT)
		features_due = ((struct fuse_init_in *)body)->flags & EXTRA_FEATURES;
	if (header->opcode == FUSE_WRITE)
		write_flags = ((struct fuse_write_in *)body)->write_flags;
	/* So ENOSYS. A libfuse 3.18 built without statx would never answer that request. */
	if (header->opcode > FUSE_TMPFILE)
		header->opcode = 0;
	if (header->opcode == FUSE_TMPFILE &&
	    length > sizeof(*header) + sizeof(struct fuse_create_in)) {
		header->opcode = FUSE_CREATE;
		((char *)body)[sizeof(struct fuse_create_in)] = '\0';
	}
}

bool wire_write_drops_set_id(void)
{
	return write_flags & FUSE_WRITE_KILL_SUIDGID;
}

ssize_t wire_send(int fd, struct iovec *parts, int count, void *unused)
{
	(void)unused;
	if (features_due && count == 2)
		((struct fuse_init_out *)parts[1].iov_base)->flags |= features_due;
	features_due = 0;

	const struct fuse_out_header *header = parts[0].iov_base;
	ssize_t sent = writev(fd, parts, count);
	/* One after the unmount, or a store that we revoked. libfuse prints any error but ENOENT.
	 */
	if (sent < 0 && (errno == EINVAL || errno == EFAULT) && header->unique == 0)
		errno = ENOENT;
	return sent;
}
