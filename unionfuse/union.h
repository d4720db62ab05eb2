/*
 * A copy-on-write union of read-only layers and one upper layer. It needs no mount: the FUSE
 * server is one caller, and the commands that review a jail are others.
 *
 * Every function may be called from any thread and returns a negative errno on failure. This
 * header opens a union and reads it; edit.h changes it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "unionfuse/rules.h"
#include "unionfuse/xattr_set.h"

struct unionfs;
struct node;

enum union_notice {
	/* A lookup asked for a base path that exists and that a rule hides. */
	NOTICE_HIDDEN,
	/* A rule refused a change. */
	NOTICE_READ_ONLY,
	/* The upper layer is full. The path is empty. */
	NOTICE_FULL,
	/* With `report_use`: a base path was looked up. */
	NOTICE_USED,
	/* With `report_use`: a base path was changed, moved or deleted. */
	NOTICE_CHANGED,
};

struct union_config {
	/* Directories, the topmost first. All descriptors are borrowed, and O_PATH will do. */
	const int *lower_fds;
	size_t lower_count;
	/* How many of them, at the bottom, only supply mount points. The ledger leaves those out.
	 */
	size_t scaffold_count;
	/* -1 for a read-only union. */
	int upper_fd;
	/* An O_APPEND file that receives the ledger (ledger.h), or -1. */
	int ledger_fd;
	/* A cap in bytes for an upper whose filesystem has none of its own, or 0. */
	uint64_t upper_limit;

	/* Only read the upper layer, which a server may be using: take no lock, write nothing. */
	bool inspect;
	/* Lower layers are unpacked image layers: obey their whiteouts and opaque marks. */
	bool image_layers;
	/* At close, drop the bookkeeping of an upper that holds only plain files and whiteouts. */
	bool leave_plain;
	/* Every file shows this owner, and chown changes nothing. */
	bool one_owner;
	uid_t uid;
	gid_t gid;
	/* A base directory that our credentials cannot enter shows as empty, not as EACCES. */
	bool closed_is_empty;

	/* Hear of the host's changes at once from the start, at the price of a slower end. */
	bool long_lived;

	/* Copied at open. A symbolic link on a pattern's literal part is followed in the base. */
	const struct path_rule *rules;
	size_t rule_count;
	/* The base is hidden unless a rule shows it, and unchangeable unless a rule allows it. */
	bool own_files_only;

	/* May be NULL. Called from any thread, one at a time, and often for the same path. */
	void (*notice)(void *context, enum union_notice notice, const char *base_path);
	void *notice_context;
	bool report_use;
};

/* Records the cause of a failure (common/error.h). */
int union_open(const struct union_config *config, struct unionfs **result);
void union_close(struct unionfs *fs);

/*
 * Nodes. There is one for each file, and `st_ino` names that file through copy-up, rename and
 * reopening. It is the same in a union of the same lower layers that has no upper. Each node
 * that a function hands out, except the root, carries one reference for union_forget().
 */
struct node *union_root(struct unionfs *fs);
int union_lookup(struct unionfs *fs, struct node *dir, const char *name, struct node **result,
		 struct stat *attributes);
/* Look up each component of an absolute path, following no links. */
int union_resolve(struct unionfs *fs, const char *path, struct node **result,
		  struct stat *attributes);
void union_forget(struct unionfs *fs, struct node *node, uint64_t references);

int union_getattr(struct unionfs *fs, struct node *node, struct stat *attributes);
/* The caller frees the target. */
int union_readlink(struct unionfs *fs, struct node *node, char **target);
/* A new descriptor from which to read a regular file as it is now. The caller closes it. */
int union_open_contents(struct unionfs *fs, struct node *node);
/* As getxattr(2) and listxattr(2). */
ssize_t union_getxattr(struct unionfs *fs, struct node *node, const char *name, void *value,
		       size_t size);
ssize_t union_listxattr(struct unionfs *fs, struct node *node, char *names, size_t size);
/* All at once, into an empty set. */
int union_xattrs(struct unionfs *fs, struct node *node, struct xattr_set *set);

/* Returns 0 to go on; any other value ends the walk and becomes its result. May call us back. */
typedef int name_visitor(void *context, const char *name);

/* Each name that `dir` shows, without "." and "..", in no particular order. */
int union_each_name(struct unionfs *fs, struct node *dir, name_visitor *visit, void *context);

/* What sets a union apart from its base. */

/* Each name in `dir` that the upper layer holds or deletes, once. Reads no lower directory. */
int union_each_touched(struct unionfs *fs, struct node *dir, name_visitor *visit, void *context);

/* Whether the node's data and attributes are the upper layer's. */
bool union_in_upper(struct unionfs *fs, struct node *node);

/*
 * The base path of the directory whose entries show through `dir`, for the caller to free. It
 * differs from the directory's own path after a rename. NULL when nothing shows through.
 */
char *union_base_path(struct unionfs *fs, struct node *dir);

/*
 * A changed base file that has several hard links shows the change under all of its base names,
 * of which the upper layer may hold none. This visits each such file with its `st_ino`, the number
 * of names it had in the base, and one base path at which it was found.
 */
typedef int shared_visitor(void *context, ino_t ino, nlink_t base_links, const char *base_path);
int union_each_shared(struct unionfs *fs, shared_visitor *visit, void *context);

/*
 * Drop what the upper layer holds or deletes at and below the absolute `path`, in time
 * proportional to that. "/" also empties the ledger. When a server is running, the kernel has
 * forgotten the dropped state by the time this returns, and keeps all else.
 */
int union_reset(struct unionfs *fs, const char *path);
