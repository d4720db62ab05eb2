#include "unionfuse/core/contents.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/param.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/units.h"
#include "unionfuse/core/copy_up.h"
#include "unionfuse/core/locate.h"
#include "unionfuse/core/prefetch.h"
#include "unionfuse/edit.h"

/* A short copy is allowed, and gives a signal the chance to end a long one. */
#define LONGEST_COPY (64 * MIB)
#define COPY_BUFFER (256 * KIB)

/* A new descriptor, which is of the upper file if the node is there on return. May let go. */
static int open_anew(struct unionfs *fs, struct node *node, int upper_flags)
{
	if (node->type != DT_REG)
		return node->dir ? -EISDIR : -EINVAL;
	if (!node->in_upper) {
		AUTO_ORIGIN struct origin origin;
		struct base_file file;

		origin_of(node, &origin);

		AUTO_CLOSE int fd = WITHOUT_LOCK(fs, origin_open(&origin, &file));
		if (!node->in_upper)
			return take_fd(&fd);
	}

	AUTO_SPOT struct spot spot;
	int rc = spot_of_node(fs, node, &spot);
	return rc < 0 ? rc : spot_open(&spot, upper_flags);
}

/* May let go. */
static int pin_data(struct unionfs *fs, struct node *node, struct handle **pinned)
{
	*pinned = node->type == DT_REG ? handle_find(&node->handle) : NULL;
	if (*pinned)
		return 0;

	int fd = open_anew(fs, node, fs->upper.writable ? O_RDWR : O_RDONLY);
	if (fd < 0)
		return fd;
	*pinned = handle_store(&node->handle, fd);
	return 0;
}

static int pin_for_reading(struct unionfs *fs, struct node *node, struct handle **pinned)
{
	LOCKED(fs);

	return pin_data(fs, node, pinned);
}

/* A file that is being written, and what it counted for before. */
struct writing {
	struct unionfs *fs;
	struct handle *pinned;
	int64_t cost;
};

static int64_t current_cost(const struct writing *writing)
{
	struct stat st;

	if (!writing->fs->upper.space.limit || fstat(writing->pinned->fd, &st) < 0)
		return writing->cost;
	return space_cost(&st);
}

static void writing_end(struct writing *writing)
{
	if (writing->pinned)
		space_charge(&writing->fs->upper.space, current_cost(writing) - writing->cost);
	handle_unpin(&writing->pinned);
}

static int writing_pin(struct writing *writing, struct node *node)
{
	int rc = pin_data(writing->fs, node, &writing->pinned);

	if (rc == 0)
		writing->cost = current_cost(writing);
	return rc;
}

static int writing_begin(struct writing *writing, struct node *node)
{
	LOCKED(writing->fs);
	int rc = prepare_change(writing->fs, node, ALL_DATA);

	return rc < 0 ? rc : writing_pin(writing, node);
}

/* How much of a write there is room for, or -ENOSPC. Bytes that a file has already cost nothing. */
static ssize_t allowance(const struct writing *writing, off_t offset, size_t size)
{
	uint64_t room = space_claim(&writing->fs->upper.space, size);
	struct stat st;

	if (size > room && fstat(writing->pinned->fd, &st) == 0 &&
	    st.st_blocks * 512 >= st.st_size && offset < st.st_size)
		room += (uint64_t)(st.st_size - offset);
	return size > 0 && room == 0 ? -ENOSPC : (ssize_t)MIN(size, room);
}

static ssize_t written(struct unionfs *fs, ssize_t result)
{
	if (result >= 0)
		return result;

	LOCKED(fs);
	return fs_check_full(fs, (int)result);
}

int union_open_contents(struct unionfs *fs, struct node *node)
{
	LOCKED(fs);

	return open_anew(fs, node, O_RDONLY);
}

int union_pin_contents(struct unionfs *fs, struct node *node, struct handle **pinned)
{
	LOCKED(fs);

	prefetch_after_miss(fs, node);

	int rc = pin_data(fs, node, pinned);
	node->read = true;
	return rc;
}

bool union_was_read(struct unionfs *fs, struct node *node)
{
	LOCKED(fs);
	bool read = node->read;

	node->read = false;
	return read;
}

off_t union_lseek(struct unionfs *fs, struct node *node, off_t offset, int whence)
{
	AUTO_UNPIN struct handle *data = NULL;
	int rc = pin_for_reading(fs, node, &data);

	return rc < 0 ? rc : SYS(lseek(data->fd, offset, whence));
}

static ssize_t write_at(const struct writing *writing, const void *bytes, size_t size, off_t offset)
{
	ssize_t allowed = allowance(writing, offset, size);

	if (allowed <= 0)
		return allowed;
	if (!writing->fs->upper.space.in_memory)
		preallocate(writing->pinned->fd, offset, allowed);
	return SYS(pwrite(writing->pinned->fd, bytes, (size_t)allowed, offset));
}

ssize_t union_pwrite(struct unionfs *fs, struct node *node, const void *bytes, size_t size,
		     off_t offset)
{
	AUTO(writing_end) struct writing writing = { .fs = fs };
	int rc = writing_begin(&writing, node);

	return written(fs, rc < 0 ? rc : write_at(&writing, bytes, size, offset));
}

ssize_t union_append(struct unionfs *fs, struct node *node, const void *bytes, size_t size,
		     off_t *offset)
{
	AUTO(writing_end) struct writing writing = { .fs = fs };
	int rc = writing_begin(&writing, node);
	off_t end = rc < 0 ? rc : SYS(lseek(writing.pinned->fd, 0, SEEK_END));

	if (end < 0)
		return written(fs, end);
	*offset = end;
	return written(fs, write_at(&writing, bytes, size, end));
}

static ssize_t copy_by_hand(int from, off_t from_offset, int to, off_t to_offset, size_t size)
{
	AUTO_FREE char *buffer = xrealloc(NULL, COPY_BUFFER, 1);
	ssize_t done = 0, step = 1;

	while (step > 0 && (size_t)done < size) {
		step = SYS(pread(from, buffer, MIN(size - (size_t)done, COPY_BUFFER),
				 from_offset + done));
		if (step > 0)
			step = SYS(pwrite(to, buffer, (size_t)step, to_offset + done));
		done += MAX(step, 0);
	}
	return done > 0 ? done : step;
}

ssize_t union_copy_range(struct unionfs *fs, struct node *from, off_t from_offset, struct node *to,
			 off_t to_offset, size_t size)
{
	AUTO(writing_end) struct writing writing = { .fs = fs };
	AUTO_UNPIN struct handle *source = NULL;
	ssize_t result = writing_begin(&writing, to);

	if (result == 0)
		result = pin_for_reading(fs, from, &source);
	if (result == 0)
		result = allowance(&writing, to_offset, MIN(size, LONGEST_COPY));
	if (result <= 0)
		return written(fs, result);

	size = (size_t)result;
	result = SYS(copy_file_range(source->fd, &(off_t){ from_offset }, writing.pinned->fd,
				     &(off_t){ to_offset }, size, 0));
	/* The layers may be different filesystems, which the caller cannot know. */
	if (result == -EXDEV || result == -EOPNOTSUPP)
		result = copy_by_hand(source->fd, from_offset, writing.pinned->fd, to_offset, size);
	return written(fs, result);
}

int union_fallocate(struct unionfs *fs, struct node *node, int mode, off_t offset, off_t length)
{
	AUTO(writing_end) struct writing writing = { .fs = fs };
	int rc = writing_begin(&writing, node);

	if (rc == 0 && !(mode & FALLOC_FL_PUNCH_HOLE) &&
	    allowance(&writing, offset, (size_t)length) < length)
		rc = -ENOSPC;
	if (rc == 0)
		rc = SYS(fallocate(writing.pinned->fd, mode, offset, length));
	return (int)written(fs, rc);
}

int contents_truncate(struct unionfs *fs, struct node *node, off_t size)
{
	AUTO(writing_end) struct writing writing = { .fs = fs };
	int rc = writing_pin(&writing, node);

	return rc < 0 ? rc : WITHOUT_LOCK(fs, SYS(ftruncate(writing.pinned->fd, size)));
}

int union_readlink(struct unionfs *fs, struct node *node, char **target)
{
	LOCKED(fs);

	if (node->type != DT_LNK)
		return -EINVAL;
	if (!node->in_upper) {
		AUTO_ORIGIN struct origin origin;

		origin_of(node, &origin);
		return WITHOUT_LOCK(fs, origin_readlink(&origin, target));
	}

	AUTO_SPOT struct spot spot;
	int rc = spot_of_node(fs, node, &spot);
	return rc < 0 ? rc : read_link_at(spot.fd, spot.path.text, target);
}
