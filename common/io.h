/* Whole reads, writes and copies on descriptors. Each returns a negative errno on failure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/types.h>

/* Also to a stream that its owner has left non-blocking. */
int write_all(int fd, const void *bytes, size_t length);

/* Everything from offset 0 of a file, or all that a pipe gives, with a NUL behind it. */
ssize_t read_all(int fd, size_t limit, char **contents); /* -EFBIG past `limit` */

/* The same by name. The last component may not be a symbolic link. */
ssize_t read_file_at(int dir_fd, const char *path, size_t limit, char **contents);

/* One write to a file that exists already, as the kernel's control files want it. */
int write_file_at(int dir_fd, const char *path, const char *text);

/* The caller frees the target. */
int read_link_at(int dir_fd, const char *name, char **target);

/* Announce a write. If it is large, ext4 takes it a third faster. Only the write can fail. */
void preallocate(int fd, off_t offset, off_t length);

/* The first `length` bytes into an empty file: by reflink where it can, and keeping holes. */
int copy_contents(int from, int to, off_t length);

struct fd_path {
	char text[32];
};

/* "/proc/self/fd/N", for the calls that take no descriptor. Use as fd_path(fd).text. */
struct fd_path fd_path(int fd);

bool same_file(const struct stat *a, const struct stat *b);
bool is_open_as(int fd, const struct stat *file);
