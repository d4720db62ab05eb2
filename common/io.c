#include "common/io.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdbool.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/scope.h"

#define WORTH_PREALLOCATING 262144

static int await_room(int fd)
{
	struct pollfd room = { fd, POLLOUT, 0 };

	return poll(&room, 1, -1) < 0 && errno != EINTR ? negative_errno() : 0;
}

int write_all(int fd, const void *bytes, size_t length)
{
	for (const char *at = bytes; length > 0;) {
		ssize_t written = SYS(write(fd, at, length));

		if (written == -EAGAIN || written == -EINTR)
			written = await_room(fd);
		if (written < 0)
			return (int)written;
		at += written;
		length -= (size_t)written;
	}
	return 0;
}

ssize_t read_all(int fd, size_t limit, char **contents)
{
	size_t length = 0, capacity = 4096;
	AUTO_FREE char *buffer = xrealloc(NULL, capacity + 1, 1);

	for (;;) {
		size_t room = capacity - length;
		ssize_t got = SYS(pread(fd, buffer + length, room, (off_t)length));

		if (got == -ESPIPE)
			got = SYS(read(fd, buffer + length, room));
		if (got == -EINTR)
			continue;
		if (got < 0)
			return got;
		if (got == 0)
			break;
		length += (size_t)got;
		if (length > limit)
			return -EFBIG;
		if (length == capacity) {
			capacity *= 2;
			buffer = xrealloc(buffer, capacity + 1, 1);
		}
	}
	buffer[length] = '\0';
	*contents = take_pointer(&buffer);
	return (ssize_t)length;
}

ssize_t read_file_at(int dir_fd, const char *path, size_t limit, char **contents)
{
	AUTO_CLOSE int fd = SYS(openat(dir_fd, path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC));

	return fd < 0 ? fd : read_all(fd, limit, contents);
}

int write_file_at(int dir_fd, const char *path, const char *text)
{
	AUTO_CLOSE int fd = SYS(openat(dir_fd, path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC));

	return fd < 0 ? fd : write_all(fd, text, strlen(text));
}

int read_link_at(int dir_fd, const char *name, char **target)
{
	char buffer[PATH_MAX];
	ssize_t length = SYS(readlinkat(dir_fd, name, buffer, sizeof(buffer)));

	if (length < 0)
		return (int)length;
	*target = xstrndup(buffer, (size_t)length);
	return 0;
}

void preallocate(int fd, off_t offset, off_t length)
{
	if (length >= WORTH_PREALLOCATING)
		(void)fallocate(fd, FALLOC_FL_KEEP_SIZE, offset, length);
}

/* copy_file_range shares blocks, but only within one filesystem; sendfile crosses them. */
static int copy_extent(int from, int to, off_t start, off_t end)
{
	bool crossing = false;

	preallocate(to, start, end - start);
	while (start < end) {
		size_t left = (size_t)(end - start);
		ssize_t moved = SYS(
			crossing ? sendfile(to, from, &start, left)
				 : copy_file_range(from, &start, to, &(off_t){ start }, left, 0));

		if (!crossing && (moved == -EXDEV || moved == -EINVAL || moved == -EOPNOTSUPP)) {
			crossing = true;
			moved = SYS(lseek(to, start, SEEK_SET));
		} else if (moved == 0) {
			break;
		}
		if (moved < 0 && moved != -EINTR)
			return (int)moved;
	}
	return 0;
}

int copy_contents(int from, int to, off_t length)
{
	off_t at = 0;

	while (at < length) {
		off_t start = SYS(lseek(from, at, SEEK_DATA));

		if (start == -ENXIO || start >= length)
			return SYS(ftruncate(to, length));
		if (start < 0)
			return (int)start;

		off_t end = SYS(lseek(from, start, SEEK_HOLE));
		if (end < 0)
			return (int)end;
		at = end > start && end < length ? end : length;

		int rc = copy_extent(from, to, start, at);
		if (rc < 0)
			return rc;
	}
	return 0;
}

struct fd_path fd_path(int fd)
{
	struct fd_path path;

	snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d", fd);
	return path;
}

bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool is_open_as(int fd, const struct stat *file)
{
	struct stat opened;

	return fstat(fd, &opened) == 0 && same_file(&opened, file);
}
