/* Files and trees as text, such that two which no program can tell apart read the same. */
#pragma once

#include <stdio.h>
#include <sys/stat.h>

enum detail {
	/*
	 * Any filesystem may crash between a change and the times that go with it, or between
	 * dropping a file's set-id bits and the write that this is for. Both are left out.
	 */
	AFTER_A_CRASH,
	/* A time that a step chose is given, and any other reads "now". */
	WITH_CHOSEN_TIMES,
	/* For holding a tree against its earlier self. */
	WITH_EXACT_TIMES,
};

struct description {
	/* A line for each entry, in the order of their names. */
	char *text;
	/* The inode number on each line. */
	ino_t *inodes;
	size_t count;
};

void describe_name(FILE *out, const char *name);
void describe_bytes(FILE *out, const char *bytes, size_t length);
void describe_attributes(FILE *out, const struct stat *attributes, enum detail detail);

/* These return a negative errno on failure. */
int describe_xattrs(FILE *out, const char *path);
int describe_listing(FILE *out, int dir_fd);

struct description describe_tree(const char *path, enum detail detail);
void description_release(struct description *description);

/* The first line on which two texts differ, from each. The caller frees it. NULL when none does. */
char *first_difference(const char *expected, const char *found);
