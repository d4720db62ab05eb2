/*
 * What an upper file cannot carry itself: an owner that is not ours, a mode that would lock us
 * out or grant privilege, a device number, extended attributes, and which base file it is.
 *
 * A record is one short text. For a file, that text is the name of a hard link to it in the index
 * directory, so the record follows renames and links, changes by one atomic rename, takes no data
 * block, and survives `cp -a` of the layer. A directory keeps its record in a mark inside it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <uthash.h>

struct facts {
	uint32_t mode, uid, gid;
	uint64_t rdev;
	/* Names the file that holds its extended attributes, or 0. */
	uint64_t xattrs;

	/* The base file that this is a copy of: its inode number (or 0) and birth. */
	uint64_t origin;
	uint32_t born;
	/* How many names that file had, and how many of them no longer lead to it in the base. */
	uint32_t base_links, taken;
	/* No copy: the record only counts the deleted names of a file that is still the base's. */
	bool tally;
};

struct record {
	struct facts facts;
	/* Makes the text unique. */
	uint64_t id;
	/* The upper file's own inode number. 0 for a directory, whose node owns the record. */
	uint64_t upper_ino;
	UT_hash_handle by_upper, by_origin;
};

struct record_text {
	/* tmpfs keeps a link target of under 128 bytes in the inode. Numbers are rarely full. */
	char text[160];
};

struct record_text record_text(const struct record *record);
bool record_parse(const char *text, struct record *record);

/* The mode that the upper file itself gets, and whether that falls short of `mode`. */
mode_t stored_mode(mode_t mode);

static inline bool is_shared(const struct record *record)
{
	return record && record->facts.base_links > 1;
}

/* The index directory, and all its records. Not thread-safe. */
struct index {
	int fd;
	struct record *by_upper, *by_origin;
	uint64_t last_id;
};

int index_load(struct index *index);
void index_unload(struct index *index);

/* A number that nothing in this layer has had. */
uint64_t index_new_id(struct index *index);

struct record *index_by_upper(const struct index *index, uint64_t upper_ino);
struct record *index_by_origin(const struct index *index, uint64_t origin);

/* Give the file at `path` a record. */
int index_add(struct index *index, int dir_fd, const char *path, const struct facts *facts,
	      struct record **result);
int index_update(struct index *index, struct record *record, const struct facts *facts);
/* Frees the record. */
int index_remove(struct index *index, struct record *record);
