/* Copying a tree of our own, as cp -a does. */
#pragma once

/* One file, or a directory without its entries. */
int copy_file(int from_dir, const char *from_name, int to_dir, const char *to_name);

/* All that `from_fd` holds into the empty `to_fd`, at any depth. Hard links among it are kept. */
int copy_tree(int from_fd, int to_fd);
