/*
 * How a directory of the upper layer spells its entries and whiteouts (docs/upper-format.md).
 * All names that start with ".wh." are the layer's own, so a file of such a name, and a whiteout
 * whose name would be ambiguous or too long, go one level down under their plain names.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "unionfuse/whiteout.h"

#define ESCAPED_ENTRIES RESERVED("names")
#define ESCAPED_WHITEOUTS RESERVED("gone")
/* In a directory: its record, as the target of a symbolic link. */
#define RECORD_MARK RESERVED("record")
/* In a directory that was moved: the base path that shows through it, or nothing. */
#define ORIGIN_MARK RESERVED("from")
/* In the root. */
#define BOOKKEEPING RESERVED("meta")

/* A path relative to the directory. */
struct spelling {
	char text[sizeof(ESCAPED_ENTRIES) + NAME_MAX + 1];
};

struct spelling entry_spelling(const char *name);
struct spelling whiteout_spelling(const char *name);

/* Make the subdirectory that a spelling needs, if it needs one. */
int spelling_prepare(int dir_fd, const struct spelling *spelling);

/* `type` is a DT_ value. Returns as a scan_visitor does. */
typedef int spelled_visitor(void *context, const char *name, unsigned char type, bool whiteout);

/* Each entry and each whiteout of a directory, under its name in the union. */
int scan_spelled(int dir_fd, spelled_visitor *visit, void *context);
