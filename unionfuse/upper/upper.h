/*
 * The upper layer on disk (docs/upper-format.md): its lock, its version and its bookkeeping.
 *
 * Whatever takes more than one system call is built in the stage directory and published by one
 * rename, and whatever is removed leaves by a rename into it. A killed server therefore leaves
 * each change whole or undone, and the next one has only to empty the stage.
 *
 * Not thread-safe, but for what says so.
 */
#pragma once

#include <stddef.h>

#include "unionfuse/union.h"
#include "unionfuse/upper/names.h"
#include "unionfuse/upper/record.h"
#include "unionfuse/upper/space.h"

struct upper {
	/* -1 if there is none. The others may also be when it is only read. */
	int fd, bookkeeping_fd, stage_fd, extra_fd;
	bool writable, leave_plain;
	/* Whose files it makes. */
	uid_t uid;
	gid_t gid;
	struct index index;
	struct space space;
	_Atomic uint32_t last_stage;
};

/* Records the error. Close it even then. */
int upper_open(const struct union_config *config, struct upper *upper);
void upper_close(struct upper *upper);

/* Whether the root holds anything but bookkeeping. */
bool upper_is_used(const struct upper *upper);

/* A name in the stage or extra directory. */
struct numbered {
	char text[24];
};

struct numbered stage_name(uint32_t stage);
/* Thread-safe, and never 0. */
uint32_t stage_new(struct upper *upper);

/* The extra files: a record's extended attributes, and where a shared base file was found. */
struct numbered xattrs_file(uint64_t id);
struct numbered found_file(uint64_t origin);

/* Replace `path` in `dir_fd` with a file of these contents, in one step. */
int upper_write_file(struct upper *upper, int dir_fd, const char *path, const void *contents,
		     size_t length);

/* An existing whiteout is no error. */
int upper_add_whiteout(struct upper *upper, int dir_fd, const char *name);
bool upper_has_whiteout(int dir_fd, const char *name);

/*
 * Count one more base name of a shared file as taken, and put a link to the record's file at
 * `path`: the copy's own name, or for a tally the whiteout. Both happen or neither.
 */
int upper_take_name(struct upper *upper, struct record *record, int dir_fd, const char *path);

int upper_set_taken(struct upper *upper, struct record *record, uint32_t taken);

/* `*result` is NULL if the directory has no record. The caller frees it. */
int upper_read_mark(int dir_fd, struct record **result);
int upper_write_mark(struct upper *upper, int dir_fd, const struct record *record);

/* How many names a file has in the union, from the `st_nlink` that it has in the layer. */
nlink_t union_links(nlink_t stored, const struct record *record);

int upper_drop_xattrs(struct upper *upper, uint64_t id);

/* Forget a file's record, and remove its extra files. */
int upper_drop_record(struct upper *upper, struct record *record);

/*
 * Remove a staged file or tree, and the record of each file that has no name left. `revert` is for
 * changes that are taken back: a copy then also goes when only names in the base lead to it.
 */
int upper_discard(struct upper *upper, uint32_t stage, bool revert);

/* Take back something that a killed server left in the stage. */
int upper_clear_leftover(struct upper *upper, const char *name, uint64_t upper_ino);

/* Set a directory's mtime to now. */
int touch_directory(int dir_fd);

/* A directory's times, to put back after a change to it that the union must not show. */
struct kept_times {
	int fd;
	struct timespec times[2];
};

struct kept_times keep_times(int dir_fd);
void restore_times(struct kept_times *kept);
#define KEEP_TIMES(dir_fd) AUTO(restore_times) struct kept_times kept_times_ = keep_times(dir_fd)
