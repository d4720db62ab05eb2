/* Directory trees, reached from descriptors and never through a symbolic link. */
#pragma once

#include <dirent.h>
#include <stdbool.h>

/*
 * openat for a relative `path` of any length that cannot leave `root_fd`: a symbolic link in any
 * component is -ELOOP, and ".." is -EXDEV. Leading slashes are skipped, and "" is the root itself.
 */
int open_beneath(int root_fd, const char *path, int flags);

/* Returns 0 to go on. Any other value ends the scan and becomes its result. */
typedef int scan_visitor(void *context, const struct dirent64 *entry);

/* Visit each entry but "." and "..". `dir_fd` may be O_PATH, and its offset does not move. */
int scan_directory(int dir_fd, scan_visitor *visit, void *context);

/* 1 if it has any, other than `except` (which may be NULL), or else 0. */
int directory_has_entries(int dir_fd, const char *except);

/* `name` in `dir_fd` is the entry. Returns as a scan_visitor does. */
typedef int walk_visitor(void *context, int dir_fd, const char *name, bool is_directory);

/*
 * Visit `name` and all below it, each directory after its contents, with two descriptors at any
 * depth. The visitor may remove what it is given. A name that is absent is no error.
 */
int walk_tree(int dir_fd, const char *name, walk_visitor *visit, void *context);

/* The same for all below `dir_fd`. */
int walk_contents(int dir_fd, walk_visitor *visit, void *context);

/* Remove `name` and all below it, at any depth. A name that is absent is no error. */
int remove_tree(int dir_fd, const char *name);
