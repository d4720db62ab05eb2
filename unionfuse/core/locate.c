#include "unionfuse/core/locate.h"

#include <dirent.h>
#include <fcntl.h>

#include "common/alloc.h"
#include "common/io.h"
#include "unionfuse/inode_number.h"

static void set_spot(struct spot *spot, int fd, const char *path)
{
	spot->fd = fd;
	stpcpy(spot->path.text, path);
}

int spot_open(const struct spot *spot, int flags)
{
	return SYS(openat(spot->fd, spot->path.text, flags | O_NOFOLLOW | O_CLOEXEC));
}

int spot_stat(const struct spot *spot, struct stat *st)
{
	return SYS(fstatat(spot->fd, spot->path.text, st, AT_SYMLINK_NOFOLLOW));
}

/* Replace `*pinned`, the parent's directory if it has one, with that of `dir`. */
static int descend(struct unionfs *fs, struct node *dir, struct handle **pinned)
{
	struct spot spot;

	if (dir->stage)
		set_spot(&spot, fs->upper.stage_fd, stage_name(dir->stage).text);
	else if (*pinned)
		spot = (struct spot){ (*pinned)->fd, entry_spelling(dir->name), NULL };
	else
		set_spot(&spot, fs->upper.fd, ".");

	int fd = spot_open(&spot, O_PATH | O_DIRECTORY);
	handle_unpin(pinned);
	if (fd < 0)
		return fd;
	*pinned = handle_store(&dir->handle, fd);
	return 0;
}

int upper_directory(struct unionfs *fs, struct node *dir, struct handle **pinned)
{
	AUTO_FREE struct node **closed = NULL;
	size_t count = 0;
	int rc = 0;

	for (*pinned = NULL; dir; dir = dir->stage ? NULL : dir->parent) {
		if (!dir->in_upper || dir->gone)
			return -ESTALE;
		*pinned = handle_find(&dir->handle);
		if (*pinned)
			break;
		APPEND(closed, count, dir);
	}
	while (rc == 0 && count > 0)
		rc = descend(fs, closed[--count], pinned);
	return rc;
}

int spot_of_name(struct unionfs *fs, struct node *dir, const char *name, struct spot *spot)
{
	int rc = upper_directory(fs, dir, &spot->pinned);

	spot->fd = rc == 0 ? spot->pinned->fd : -1;
	spot->path = entry_spelling(name);
	return rc;
}

int spot_of_node(struct unionfs *fs, struct node *node, struct spot *spot)
{
	spot->pinned = NULL;
	if (node->gone)
		return -ESTALE;
	if (node->stage)
		set_spot(spot, fs->upper.stage_fd, stage_name(node->stage).text);
	else if (!node->parent)
		set_spot(spot, fs->upper.fd, ".");
	else if (!node->detached)
		return spot_of_name(fs, node->parent, node->name, spot);
	else if (node->record)
		set_spot(spot, fs->upper.index.fd, record_text(node->record).text);
	else
		return -ESTALE;
	return 0;
}

char *upper_path(const struct node *dir, const char *name)
{
	char *path = xformat("/%s", entry_spelling(name).text);

	for (; dir->parent; dir = dir->parent) {
		AUTO_FREE char *below = path;

		path = xformat("/%s%s", entry_spelling(dir->name).text, below);
	}
	return path;
}

void spot_release(struct spot *spot)
{
	handle_unpin(&spot->pinned);
}

void origin_of(struct node *node, struct origin *origin)
{
	origin->dir = place_hold(node->dir ? node->dir->place : node->parent->dir->place);
	stpcpy(origin->name, node->dir ? "" : node->name);
	origin->layer = node->layer;
	origin->type = (mode_t)DTTOIF(node->type);
	origin->ino = node->ino & ~INO_SUCCESSOR;
	origin->born = node->born;
	origin->strict = node->detached || node->shared;
	origin->pinned = node->dir ? NULL : handle_find(&node->handle);
}

void origin_release(struct origin *origin)
{
	place_drop(&origin->dir);
	handle_unpin(&origin->pinned);
}

/* Turn the result of a look at the name into whether it found the file. */
static int recognise(const struct origin *origin, const struct base_file *file, int rc)
{
	if (rc < 0)
		return rc == -ENOENT ? -ESTALE : rc;
	if ((file->st.st_mode & S_IFMT) != origin->type)
		return -ESTALE;
	if (file->ino == origin->ino && file->born == origin->born)
		return 0;
	/* A newcomer with several links may be one that a rule hides. */
	return origin->strict || (origin->name[0] && file->st.st_nlink > 1) ? -ESTALE : 0;
}

int origin_stat(const struct origin *origin, struct base_file *file)
{
	int rc = recognise(origin, file,
			   layers_stat(origin->dir, origin->layer, origin->name, file));

	if (rc == -ESTALE && origin->pinned)
		rc = layers_stat_open(origin->dir, origin->layer, origin->name, origin->pinned->fd,
				      file);
	return rc;
}

int origin_open(const struct origin *origin, struct base_file *file)
{
	AUTO_CLOSE int fd = layers_open(origin->dir, origin->layer, origin->name, file);
	int rc = recognise(origin, file, fd);

	if (rc == -ESTALE && origin->pinned) {
		close_fd(&fd);
		fd = SYS(open(fd_path(origin->pinned->fd).text, O_RDONLY | O_CLOEXEC));
		rc = fd < 0 ? fd
			    : layers_stat_open(origin->dir, origin->layer, origin->name, fd, file);
	}
	return rc < 0 ? rc : take_fd(&fd);
}

int origin_readlink(const struct origin *origin, char **target)
{
	AUTO_UNPIN struct handle *dir = NULL;
	int rc = place_open(origin->dir, origin->layer, &dir);

	if (rc == 0)
		rc = read_link_at(dir->fd, origin->name, target);
	return rc == -ENOENT || rc == -EINVAL ? -ESTALE : rc;
}
