/* A tree on the host, reached by path from its root and never through a symbolic link. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "unionfuse/ledger.h"

enum {
	MOST_OPEN_DIRECTORIES = 32
};

/* Paths come in tree order, so the open directories above the last one save nearly every walk. */
struct host {
	/* Borrowed. */
	int root_fd;
	/* Each lies within the one before it. */
	struct open_directory {
		char *path;
		int fd;
	} trail[MOST_OPEN_DIRECTORIES];
	size_t depth;
};

struct host host_at(int root_fd);

/* Also for AUTO(host_release). */
void host_release(struct host *host);

/*
 * The directory that holds `path`, borrowed until the next call. `*name` is the entry in it. A
 * link or a file in place of one of the directories on the way is -ENOENT, as `path` is then
 * absent.
 */
int host_parent(struct host *host, const char *path, const char **name);

/* Leaves zeroes on failure. */
int host_stat(struct host *host, const char *path, struct stat *attributes);

/* Files can be renamed and linked only within one of these. */
struct volume {
	uint64_t mount, device;
};

/* `name` may be empty, for `dir_fd` itself. */
int volume_of(int dir_fd, const char *name, struct volume *volume);
int host_volume(struct host *host, const char *path, struct volume *volume);
bool volume_equal(struct volume a, struct volume b);

/*
 * Whether a file is the version that was stamped, apart from its ctime, which each link and rename
 * moves. A directory's times and size follow its entries, so for one only its identity counts.
 */
bool same_version(const struct stamp *stamp, const struct stat *attributes);

/* The same, and for all but a directory with the same ctime too. */
bool untouched_since(const struct stamp *stamp, const struct stat *attributes);
