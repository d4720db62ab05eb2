/*
 * The ledger: which version of each base path the union copied, deleted or replaced. A host file
 * whose stamp differs from its line, or that has none, is not the file that the jail saw.
 *
 * It is keyed on base paths, so it outlives renames and deletions of whole trees. A directory has
 * a line once it is copied up, which happens when anything in it changes.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct stamp {
	uint64_t ino, size;
	/* Nanoseconds. */
	int64_t mtime, ctime;
	uint32_t mode;
};

/* From the host's own attributes of a file, not the union's. */
struct stamp stamp_of(const struct stat *attributes);
bool stamp_equal(const struct stamp *a, const struct stamp *b);

/* One atomic append. The last line for a path stands. */
int ledger_append(int fd, const char *base_path, const struct stamp *stamp);

struct ledger;

/* Lines torn by a crash or a full disk are skipped. */
int ledger_load(int fd, struct ledger **result);
const struct stamp *ledger_find(const struct ledger *ledger, const char *base_path);
void ledger_free(struct ledger *ledger);
