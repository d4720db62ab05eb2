#include "unionfuse/base/layers.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/tree.h"
#include "unionfuse/inode_number.h"
#include "unionfuse/whiteout.h"

#define IMAGE_OPAQUE RESERVED(".opq")

static struct timespec time_of(struct statx_timestamp time)
{
	return (struct timespec){ time.tv_sec, time.tv_nsec };
}

/* statx rather than stat, for the birth time: filesystems reuse inode numbers at once. */
static int describe(int dir_fd, const char *name, int flags, struct base_file *file)
{
	struct statx x;

	if (statx(dir_fd, name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_EMPTY_PATH | flags,
		  STATX_BASIC_STATS | STATX_BTIME, &x) < 0)
		return errno == ENOTDIR ? -ENOENT : negative_errno();

	file->st = (struct stat){
		.st_dev = makedev(x.stx_dev_major, x.stx_dev_minor),
		.st_ino = x.stx_ino,
		.st_mode = x.stx_mode,
		.st_nlink = x.stx_nlink,
		.st_uid = x.stx_uid,
		.st_gid = x.stx_gid,
		.st_rdev = makedev(x.stx_rdev_major, x.stx_rdev_minor),
		.st_size = (off_t)x.stx_size,
		.st_blocks = (blkcnt_t)x.stx_blocks,
		.st_atim = time_of(x.stx_atime),
		.st_mtim = time_of(x.stx_mtime),
		.st_ctim = time_of(x.stx_ctime),
	};
	file->born = x.stx_mask & STATX_BTIME
			     ? (uint32_t)hash_mix((uint64_t)x.stx_btime.tv_sec, x.stx_btime.tv_nsec)
			     : 0;
	return 0;
}

/*
 * A mounted directory's tag comes from its path, because device numbers change with a reboot.
 * Overlayfs gives files another device than their directory, and those must agree across paths.
 */
static uint32_t tag_of(struct place *dir, unsigned layer, const char *name, const struct stat *st)
{
	const struct place_layer *above = place_layer(dir, layer);

	if (st->st_dev == above->dev)
		return above->tag;
	if (!S_ISDIR(st->st_mode))
		return hash_mix(above->tag, st->st_dev) & INO_TAG_MASK;

	AUTO_FREE char *path = place_path(dir, name);
	return hash_mix(layer, hash_text(path)) & INO_TAG_MASK;
}

static int identify(struct place *dir, unsigned layer, const char *name, struct base_file *file)
{
	file->layer = (uint16_t)layer;
	file->ino = inode_number(tag_of(dir, layer, name, &file->st), file->st.st_ino);
	return 0;
}

int layers_stat(struct place *dir, unsigned layer, const char *name, struct base_file *file)
{
	AUTO_UNPIN struct handle *parent = NULL;
	int rc = place_open(dir, layer, &parent);

	if (rc == 0)
		rc = describe(parent->fd, name, 0, file);
	return rc < 0 ? rc : identify(dir, layer, name, file);
}

int layers_stat_open(struct place *dir, unsigned layer, const char *name, int fd,
		     struct base_file *file)
{
	int rc = dir && place_layer(dir, layer) ? describe(fd, "", 0, file) : -ESTALE;

	return rc < 0 ? rc : identify(dir, layer, name, file);
}

int layers_open(struct place *dir, unsigned layer, const char *name, struct base_file *file)
{
	AUTO_UNPIN struct handle *parent = NULL;
	int rc = place_open(dir, layer, &parent);
	if (rc < 0)
		return rc;

	/* It was a regular file when looked up. O_NONBLOCK is for one swapped for a FIFO since. */
	AUTO_CLOSE int fd = SYS(openat(parent->fd, name,
				       O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
	rc = fd < 0 ? fd : layers_stat_open(dir, layer, name, fd, file);
	if (rc == -ELOOP || (rc == 0 && !S_ISREG(file->st.st_mode)))
		return -ESTALE;
	if (rc == 0 && file->st.st_dev != place_layer(dir, layer)->dev)
		rc = check_filesystem(fd, &(bool){ false });
	return rc < 0 ? rc : take_fd(&fd);
}

static bool is_image_mark(const char *name)
{
	return strncmp(name, WHITEOUT_PREFIX, strlen(WHITEOUT_PREFIX)) == 0;
}

static bool is_whiteout_device(const struct stat *st)
{
	return S_ISCHR(st->st_mode) && st->st_rdev == 0;
}

static bool has_image_whiteout(int dir_fd, const char *name)
{
	AUTO_FREE char *mark = xformat(WHITEOUT_PREFIX "%s", name);

	return faccessat(dir_fd, mark, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool is_image_opaque(int dir_fd, const char *name)
{
	static const char *const keys[] = { "trusted.overlay.opaque", "user.overlay.opaque" };
	AUTO_CLOSE int fd = open_beneath(dir_fd, name, O_PATH | O_DIRECTORY);
	char value;

	if (fd < 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (getxattr(fd_path(fd).text, keys[i], &value, 1) == 1 && value == 'y')
			return true;
	return faccessat(fd, IMAGE_OPAQUE, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static void add_layer(struct place *place, unsigned index, uint32_t tag,
		      const struct base_file *file)
{
	if (place->layer_count == 0) {
		place->ino = inode_number(tag, file->st.st_ino);
		place->born = file->born;
	}
	place->layers[place->layer_count++] = (struct place_layer){ .dev = file->st.st_dev,
								    .tag = tag,
								    .index = (uint16_t)index };
}

int layers_root(const int *fds, size_t count, struct match *match, unsigned flags,
		struct place **root)
{
	AUTO_PLACE struct place *place = place_new(NULL, "", match, count);

	for (unsigned index = 0; index < count; index++) {
		struct base_file file;
		uint32_t tag = 0;
		int rc = describe(fds[index], "", 0, &file);

		if (rc < 0 || !S_ISDIR(file.st.st_mode))
			return rc < 0 ? rc : -ENOTDIR;
		while (tag < index && place->layers[tag].dev != file.st.st_dev)
			tag++;
		add_layer(place, index, tag, &file);
		place->layers[index].root_fd = fds[index];
		if (flags & FIND_IMAGE_MARKS && is_image_opaque(fds[index], ""))
			break;
	}
	*root = take_pointer(&place);
	return 0;
}

/* Look in one layer. `*last` says that it hides the name in the layers below. */
static int find_in_layer(struct place *dir, unsigned layer, const char *name, unsigned flags,
			 struct base_file *file, bool *last)
{
	AUTO_UNPIN struct handle *parent = NULL;
	int rc = place_open(dir, layer, &parent);
	if (rc < 0)
		return rc;

	bool hurried = flags & FIND_WITHOUT_WAITING;
	rc = describe(parent->fd, name, hurried ? AT_STATX_DONT_SYNC : 0, file);
	*last = rc == 0 && !S_ISDIR(file->st.st_mode);
	if (flags & FIND_IMAGE_MARKS) {
		*last = *last || has_image_whiteout(parent->fd, name) ||
			(rc == 0 && is_image_opaque(parent->fd, name));
		if (rc == 0 && is_whiteout_device(&file->st))
			return -ENOENT;
	}
	if (rc == 0)
		rc = identify(dir, layer, name, file);
	return rc == 0 && hurried && file->st.st_dev != place_layer(dir, layer)->dev ? -EXDEV : rc;
}

int layers_find(struct place *dir, const char *name, struct match *match, unsigned flags,
		struct base_file *file)
{
	AUTO_PLACE struct place *place = NULL;
	bool last = flags & FIND_IMAGE_MARKS && is_image_mark(name);
	struct base_file lower;

	for (size_t i = 0; i < dir->layer_count && !last; i++) {
		unsigned layer = dir->layers[i].index;
		struct base_file *found = place ? &lower : file;
		int rc = find_in_layer(dir, layer, name, flags, found, &last);

		if (rc == -ENOENT)
			continue;
		if (rc < 0 || (!place && !S_ISDIR(found->st.st_mode)))
			return rc;
		if (!place)
			place = place_new(dir, name, match, dir->layer_count - i);
		if (S_ISDIR(found->st.st_mode))
			add_layer(place, layer, tag_of(dir, layer, name, &found->st), found);
	}
	file->place = take_pointer(&place);
	return file->place ? 0 : -ENOENT;
}

struct scan {
	const struct place_layer *layer;
	int fd;
	bool image_marks;
	layer_visitor *visit;
	void *context;
};

static int scan_entry(void *context, const struct dirent64 *raw)
{
	const struct scan *scan = context;
	struct layer_entry entry = {
		.name = raw->d_name,
		.ino = inode_number(scan->layer->tag, raw->d_ino),
		.type = raw->d_type,
		.rank = 2U * scan->layer->index,
	};
	struct base_file file;

	if (scan->image_marks && is_image_mark(entry.name)) {
		/* It hides the layers below, and not an entry beside it. */
		entry.name += strlen(WHITEOUT_PREFIX);
		entry.rank++;
		entry.whiteout = true;
	} else if ((entry.type == DT_UNKNOWN || (scan->image_marks && entry.type == DT_CHR)) &&
		   describe(scan->fd, entry.name, AT_STATX_DONT_SYNC, &file) == 0) {
		entry.type = (unsigned char)IFTODT(file.st.st_mode);
		entry.whiteout = scan->image_marks && is_whiteout_device(&file.st);
	}
	return scan->visit(scan->context, &entry);
}

int layers_scan(struct place *dir, unsigned flags, layer_visitor *visit, void *context)
{
	for (size_t i = 0; i < dir->layer_count; i++) {
		AUTO_UNPIN struct handle *handle = NULL;
		int rc = place_open(dir, dir->layers[i].index, &handle);

		if (rc == 0)
			rc = scan_directory(handle->fd, scan_entry,
					    &(struct scan){ &dir->layers[i], handle->fd,
							    flags & FIND_IMAGE_MARKS, visit,
							    context });
		if (rc < 0 && rc != -ENOENT && rc != -ENOTDIR)
			return rc;
	}
	return 0;
}
