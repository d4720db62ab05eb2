#include "launcher/review/layer.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/pathmap.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/review/changes.h"
#include "launcher/review/file.h"
#include "launcher/review/library.h"
#include "launcher/screen.h"
#include "unionfuse/whiteout.h"

/* clang-format off */
#define FUNCTIONS(X, v)                                                                            \
	X(v, archive_write_new) X(v, archive_write_set_format_pax_restricted)                      \
	X(v, archive_write_set_options) X(v, archive_write_open_fd) X(v, archive_write_header)     \
	X(v, archive_write_data) X(v, archive_write_close) X(v, archive_write_free)                \
	X(v, archive_errno) X(v, archive_error_string)                                             \
	X(v, archive_entry_new) X(v, archive_entry_clear) X(v, archive_entry_free)                 \
	X(v, archive_entry_copy_stat) X(v, archive_entry_unset_atime)                              \
	X(v, archive_entry_unset_ctime) X(v, archive_entry_copy_pathname)                          \
	X(v, archive_entry_copy_symlink) X(v, archive_entry_copy_hardlink)                         \
	X(v, archive_entry_xattr_add_entry) X(v, archive_write_set_bytes_in_last_block)
/* clang-format on */
DEFINE_LIBRARY(lib, FUNCTIONS);

enum {
	CHUNK = 1 << 18
};

struct layer {
	struct archive *archive;
	struct archive_entry *entry;
	const struct changes *changes;
	time_t time;
	char *buffer;
	/* Directories in the archive, and paths with all below them that need no entry. */
	struct pathmap directories, covered;
	/* The first path of each file with several, by inode. */
	struct pathmap first_names;
	size_t left_out;
};

static int archive_failure(const struct layer *layer)
{
	int cause = lib.archive_errno(layer->archive);

	if (cause > 0 && cause != EILSEQ)
		return fail(-cause, "cannot write the layer");
	return refuse(-EIO, "cannot write the layer: %s", lib.archive_error_string(layer->archive));
}

static int write_contents(struct layer *layer, const struct file *file, const char *path)
{
	for (off_t at = 0; at < file->attributes.st_size;) {
		ssize_t length = SYS(pread(file->fd, layer->buffer, CHUNK, at));

		if (length <= 0)
			return fail(length ? (int)length : -ESTALE, "cannot read %s in the jail",
				    path);
		if (lib.archive_write_data(layer->archive, layer->buffer, (size_t)length) < 0)
			return archive_failure(layer);
		at += length;
	}
	return 0;
}

/* A label describes this host, and not the image. */
static bool belongs_in_image(const char *xattr)
{
	return strcmp(xattr, "security.selinux") != 0;
}

static int write_entry(struct layer *layer, const char *path, const struct file *file,
		       const char *link_to)
{
	const struct stat *found = &file->attributes;
	bool has_contents = file->fd >= 0 && !link_to,
	     one_owner = layer->changes->files.view->one_owner;
	/* As in a rootless container, the one user is the image's root. */
	const struct stat attributes = { .st_mode = found->st_mode,
					 .st_uid = one_owner ? 0 : found->st_uid,
					 .st_gid = one_owner ? 0 : found->st_gid,
					 .st_rdev = found->st_rdev,
					 .st_size = has_contents ? found->st_size : 0,
					 .st_mtime = layer->time };
	struct archive_entry *entry = lib.archive_entry_clear(layer->entry);
	struct xattr xattr;

	lib.archive_entry_copy_stat(entry, &attributes);
	lib.archive_entry_unset_atime(entry);
	lib.archive_entry_unset_ctime(entry);
	lib.archive_entry_copy_pathname(entry, path[1] ? path + 1 : ".");
	if (link_to)
		lib.archive_entry_copy_hardlink(entry, link_to + 1);
	else if (file->target)
		lib.archive_entry_copy_symlink(entry, file->target);
	for (size_t at = 0; xattr_next(&file->xattrs, &at, &xattr);)
		lib.archive_entry_xattr_add_entry(entry, xattr.name, xattr.value, xattr.size);
	/* A warning says that a name is not UTF-8, and has been stored as bytes. */
	if (lib.archive_write_header(layer->archive, entry) < ARCHIVE_WARN)
		return archive_failure(layer);
	return has_contents ? write_contents(layer, file, path) : 0;
}

static int write_file(struct layer *layer, const char *path, const char *link_to)
{
	AUTO_FILE(file);
	int rc = file_from_union_path(&file, layer->changes->sides->jail, path);

	/* A deleted directory that stays, for the sake of what the jail could not see in it. */
	if (rc == -ENOENT)
		rc = file_from_union_path(&file, layer->changes->sides->base, path);
	if (rc < 0)
		return fail(rc, "cannot read %s in the jail", path);
	if (S_ISDIR(file.attributes.st_mode))
		pathmap_add(&layer->directories, path);
	xattr_set_filter(&file.xattrs, belongs_in_image);
	return write_entry(layer, path, &file, link_to);
}

static int write_parents(struct layer *layer, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);

	if (!parent[1] || pathmap_get(&layer->directories, parent))
		return 0;
	return write_parents(layer, parent) ?: write_file(layer, parent, NULL);
}

static int write_whiteout(struct layer *layer, const char *path)
{
	const char *name = path_name(path);
	AUTO_FREE char *marker =
		xformat("%.*s" WHITEOUT_PREFIX "%s", (int)(name - path), path, name);

	return write_entry(layer, marker,
			   &(struct file){ .attributes.st_mode = S_IFREG | 0644, .fd = -1 }, NULL);
}

static const char *why_left_out(const struct change *change)
{
	static const char marker[] = "/" WHITEOUT_PREFIX;

	if (S_ISSOCK(change->now.st_mode))
		return "a tar archive cannot hold a socket";
	if (strstr(change->path, marker))
		return "in a layer, a name that begins with " WHITEOUT_PREFIX " is a deletion";
	return NULL;
}

static int write_change(struct layer *layer, const struct change *change)
{
	const char *why = why_left_out(change);

	if (pathmap_above(&layer->covered, change->path) ||
	    (change->kind == CHANGE_DELETED && change->holds_unseen))
		return 0;
	if (why || removes_directory(change))
		pathmap_add(&layer->covered, change->path);
	if (why) {
		say("leaving out %s: %s", change->path, why);
		layer->left_out++;
		return 0;
	}

	int rc = write_parents(layer, change->path);
	if (rc < 0 || change->kind == CHANGE_DELETED)
		return rc ?: write_whiteout(layer, change->path);

	struct inode_key key = inode_key(0, change->now.st_ino);
	bool repeated = change->now.st_nlink > 1 && !S_ISDIR(change->now.st_mode) &&
			!pathmap_put(&layer->first_names, key.text, change->path);
	return write_file(layer, change->path,
			  repeated ? pathmap_get(&layer->first_names, key.text) : NULL);
}

static int write_changes(struct layer *layer)
{
	const struct changes *changes = layer->changes;
	AUTO(progress_end) struct progress progress = progress_begin("Exporting", changes->count);
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < changes->count; i++) {
		rc = write_change(layer, &changes->items[i]);
		progress_step(&progress);
	}
	/* Only now is it known which old names lie in a directory that is gone as a whole. */
	for (size_t i = 0; rc == 0 && i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		if (change->kind == CHANGE_RENAMED)
			rc = write_change(layer, &(struct change){ CHANGE_DELETED,
								   .path = change->base_path });
	}
	return rc;
}

static int write_archive(struct layer *layer, int fd)
{
	if (!layer->archive || !layer->entry)
		abort();
	if (lib.archive_write_set_format_pax_restricted(layer->archive) != ARCHIVE_OK ||
	    lib.archive_write_set_options(layer->archive, "xattrheader=SCHILY") != ARCHIVE_OK ||
	    /* Or else the padding would depend on what the output is. */
	    lib.archive_write_set_bytes_in_last_block(layer->archive, 1) != ARCHIVE_OK ||
	    lib.archive_write_open_fd(layer->archive, fd) != ARCHIVE_OK)
		return archive_failure(layer);

	int rc = write_changes(layer);
	return rc == 0 && lib.archive_write_close(layer->archive) != ARCHIVE_OK
		       ? archive_failure(layer)
		       : rc;
}

ssize_t layer_write(int fd, const struct jail_files *files, time_t time)
{
	AUTO(changes_release) struct changes *changes = NULL;
	int rc = library_load("libarchive.so.13", "libarchive", lib_symbols)
			 ?: changes_list_flat(files, &changes);
	if (rc != 0)
		return rc;

	/* libarchive takes names to be in the locale's encoding, which must not be the user's. */
	setlocale(LC_CTYPE, "C.UTF-8");

	AUTO_FREE char *buffer = xrealloc(NULL, CHUNK, 1);
	struct layer layer = { lib.archive_write_new(), lib.archive_entry_new(), changes, time,
			       .buffer = buffer };
	rc = write_archive(&layer, fd);
	lib.archive_entry_free(layer.entry);
	lib.archive_write_free(layer.archive);
	pathmap_clear(&layer.directories);
	pathmap_clear(&layer.covered);
	pathmap_clear(&layer.first_names);
	return rc < 0 ? rc : (ssize_t)layer.left_out;
}
