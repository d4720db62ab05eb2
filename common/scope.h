/* Resources that a scope releases, and the visible ways to move one out of it. */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define AUTO(release) __attribute__((cleanup(release), unused))
#define AUTO_CLOSE AUTO(close_fd)
#define AUTO_FREE AUTO(free_pointer)
#define AUTO_FCLOSE AUTO(close_stream)

/* A system call's result in our convention: the value, or a negative errno. */
#define SYS(call)                                                                                  \
	({                                                                                         \
		__auto_type result_ = (call);                                                      \
		result_ < 0 ? (__typeof__(result_))negative_errno() : result_;                     \
	})

/* After a failed call. Never zero, so that a failure cannot pass for success. */
static inline int negative_errno(void)
{
	int rc = -errno;

	return rc < 0 ? rc : -EIO;
}

/* Any negative value means "none", so a guard may hold a negative errno. Keeps errno. */
static inline void close_fd(int *fd)
{
	if (*fd >= 0) {
		int saved = errno;

		close(*fd);
		errno = saved;
	}
	*fd = -1;
}

static inline void free_pointer(void *address)
{
	free(*(void **)address);
}

static inline void close_stream(FILE **stream)
{
	if (*stream)
		fclose(*stream);
}

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

#define take_pointer(address)                                                                      \
	({                                                                                         \
		__auto_type taken_ = *(address);                                                   \
		*(address) = NULL;                                                                 \
		taken_;                                                                            \
	})
