#include "unionfuse/core/stage.h"

#include <fcntl.h>

static int make_entry(int dir_fd, const char *path, mode_t mode, const char *target, int *fd)
{
	switch (mode & S_IFMT) {
	case S_IFREG:
		*fd = SYS(openat(dir_fd, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
				 mode & ALLPERMS));
		return *fd < 0 ? *fd : 0;
	case S_IFDIR:
		return SYS(mkdirat(dir_fd, path, mode & ALLPERMS));
	case S_IFLNK:
		return SYS(symlinkat(target, dir_fd, path));
	default:
		return SYS(mknodat(dir_fd, path, mode, 0));
	}
}

int make_file(struct unionfs *fs, const struct spot *spot, mode_t mode, const char *target,
	      struct made *made)
{
	mode_t stored = stored_mode(mode);
	int rc = spelling_prepare(spot->fd, &spot->path);

	if (rc == 0)
		rc = make_entry(spot->fd, spot->path.text, stored, target, &made->fd);
	if (rc == 0)
		rc = made->fd >= 0 ? SYS(fstat(made->fd, &made->st)) : spot_stat(spot, &made->st);
	if (rc < 0)
		return rc;

	space_charge(&fs->upper.space, space_cost(&made->st));
	if (made->st.st_mode == stored)
		return 0;
	/* The server has no umask, but other callers may. */
	made->st.st_mode = stored;
	return SYS(fchmodat(spot->fd, spot->path.text, stored & ALLPERMS, 0));
}

struct staged staged_new(struct unionfs *fs)
{
	struct staged staged = {
		.fs = fs,
		.number = stage_new(&fs->upper),
		.spot.fd = fs->upper.stage_fd,
		.made.fd = -1,
	};

	stpcpy(staged.spot.path.text, stage_name(staged.number).text);
	return staged;
}

void staged_release(struct staged *staged)
{
	if (staged->record && !staged->record->upper_ino)
		free(staged->record);
	/* Whatever stays is removed when the layer is next opened. */
	if (staged->number)
		(void)upper_discard(&staged->fs->upper, staged->number, false);
	close_fd(&staged->made.fd);
}

int staged_publish(struct staged *staged, const struct spot *spot)
{
	int rc = spelling_prepare(spot->fd, &spot->path);

	if (rc == 0)
		rc = SYS(renameat(staged->spot.fd, staged->spot.path.text, spot->fd,
				  spot->path.text));
	if (rc == 0)
		staged->number = 0;
	return rc;
}

void staged_become(struct staged *staged, struct node *node)
{
	node->in_upper = true;
	node->record = take_pointer(&staged->record);
	node->stage = staged->number;
	staged->number = 0;
	handle_clear(&node->handle);
	if (staged->made.fd >= 0) {
		AUTO_UNPIN struct handle *data =
			handle_store(&node->handle, take_fd(&staged->made.fd));
	}
}

int check_room(struct unionfs *fs, uint64_t bytes)
{
	int rc = space_measure(&fs->upper.space);

	return rc < 0 ? rc : space_for_entry(&fs->upper.space, bytes);
}

int touch_if_escaped(const struct spot *spot, const char *name)
{
	return strchr(whiteout_spelling(name).text, '/') ? touch_directory(spot->fd) : 0;
}
