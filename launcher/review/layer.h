/* A jail's changes as an OCI image layer: a tar archive in which ".wh.NAME" deletes NAME. */
#pragma once

#include "launcher/review/sides.h"

/*
 * The same changes give the same bytes: entries are sorted, and every time is `time`. Returns how
 * many changes the format cannot hold, each of which it has remarked on. Records the error.
 */
ssize_t layer_write(int fd, const struct jail_files *files, time_t time);
