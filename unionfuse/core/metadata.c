#include "unionfuse/core/metadata.h"

#include <fcntl.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/paths.h"

/* The mount gives every file its label, so a copy of the base's would only take room. */
#define SELINUX_LABEL "security.selinux"

static void drop_image_marks(struct xattr_set *set)
{
	struct xattr xattr;

	for (size_t position = 0; xattr_next(set, &position, &xattr);) {
		const char *key = strchrnul(xattr.name, '.');

		if (strncmp(key, ".overlay.", strlen(".overlay.")) == 0) {
			xattr_delete(set, xattr.name);
			position = 0;
		}
	}
}

int xattrs_of_origin(const struct unionfs *fs, const struct origin *origin, struct xattr_set *set)
{
	AUTO_UNPIN struct handle *dir = NULL;
	int rc = place_open(origin->dir, origin->layer, &dir);

	if (rc == 0) {
		AUTO_FREE char *path = path_join(fd_path(dir->fd).text, origin->name);

		rc = xattr_set_read(path, set);
		if (rc == -EACCES)
			rc = 0;
	}
	xattr_delete(set, SELINUX_LABEL);
	if (fs->config.image_layers)
		drop_image_marks(set);
	return rc == -ENOENT ? 0 : rc;
}

int xattrs_of(struct unionfs *fs, struct node *node, struct xattr_set *set)
{
	if (!owns_attributes(node)) {
		AUTO_ORIGIN struct origin origin;

		origin_of(node, &origin);

		int rc = WITHOUT_LOCK(fs, xattrs_of_origin(fs, &origin, set));
		if (!owns_attributes(node))
			return rc;
		xattr_set_release(set);
	}
	if (!node->record || !node->record->facts.xattrs)
		return 0;

	ssize_t length =
		read_file_at(fs->upper.extra_fd, xattrs_file(node->record->facts.xattrs).text,
			     SIZE_MAX, &set->bytes);
	set->length = length > 0 ? (size_t)length : 0;
	return length < 0 ? (int)length : 0;
}

struct facts facts_of(const struct unionfs *fs, const struct stat *st)
{
	return (struct facts){
		.mode = st->st_mode,
		.uid = fs->config.one_owner ? fs->upper.uid : st->st_uid,
		.gid = fs->config.one_owner ? fs->upper.gid : st->st_gid,
		.rdev = S_ISCHR(st->st_mode) || S_ISBLK(st->st_mode) ? st->st_rdev : 0,
	};
}

bool facts_are_plain(const struct unionfs *fs, const struct facts *facts)
{
	return facts->mode == stored_mode(facts->mode) && facts->uid == fs->upper.uid &&
	       facts->gid == fs->upper.gid && !facts->xattrs && !facts->origin;
}

/* A new file for each version, so that the one rename of the record publishes it. */
static int write_xattrs(struct unionfs *fs, const struct xattr_set *set, uint64_t *id)
{
	*id = set->length ? index_new_id(&fs->upper.index) : 0;
	if (!*id)
		return 0;
	space_charge(&fs->upper.space, (int64_t)set->length);
	return upper_write_file(&fs->upper, fs->upper.extra_fd, xattrs_file(*id).text, set->bytes,
				set->length);
}

/* Make `*record` say `facts`, for the file at `spot`. It is NULL if the file has none yet. */
static int write_record(struct unionfs *fs, const struct spot *spot, const struct facts *facts,
			struct record **record)
{
	struct index *index = &fs->upper.index;

	if (!*record && facts_are_plain(fs, facts))
		return 0;
	if (!S_ISDIR(facts->mode))
		return *record ? index_update(index, *record, facts)
			       : index_add(index, spot->fd, spot->path.text, facts, record);

	const struct record updated = { .facts = *facts };
	AUTO_CLOSE int fd = spot_open(spot, O_PATH | O_DIRECTORY);
	int rc = fd < 0 ? fd : upper_write_mark(&fs->upper, fd, &updated);
	if (rc < 0)
		return rc;
	if (!*record)
		*record = xalloc(sizeof(**record));
	**record = updated;
	return 0;
}

static int write_both(struct unionfs *fs, const struct spot *spot, struct facts facts,
		      const struct xattr_set *xattrs, struct record **record)
{
	uint64_t before = facts.xattrs;
	int rc = xattrs ? write_xattrs(fs, xattrs, &facts.xattrs) : 0;

	if (rc == 0)
		rc = write_record(fs, spot, &facts, record);

	uint64_t unused = rc == 0 ? before : facts.xattrs;
	if (unused && before != facts.xattrs)
		(void)upper_drop_xattrs(&fs->upper, unused);
	return rc;
}

int metadata_attach(struct unionfs *fs, const struct spot *spot, const struct facts *facts,
		    const struct xattr_set *xattrs, struct record **result)
{
	*result = NULL;
	return write_both(fs, spot, *facts, xattrs, result);
}

int metadata_store(struct unionfs *fs, struct node *node, const struct stat *st,
		   const struct xattr_set *xattrs)
{
	const struct facts wanted = facts_of(fs, st);
	struct facts facts = node->record ? node->record->facts : wanted;
	AUTO_SPOT struct spot spot;
	int rc = spot_of_node(fs, node, &spot);

	facts.mode = wanted.mode;
	facts.uid = wanted.uid;
	facts.gid = wanted.gid;
	if (rc < 0)
		return rc;
	/* The root's own mode guards the layer, so the one that it shows is always in a record. */
	if (!node->parent) {
		facts.origin = node->ino;
		return write_both(fs, &spot, facts, xattrs, &node->record);
	}

	rc = write_both(fs, &spot, facts, xattrs, &node->record);
	/* The record that has just been renamed may be the only way to the file. */
	spot_release(&spot);
	if (rc == 0)
		rc = spot_of_node(fs, node, &spot);
	if (rc < 0)
		return rc;
	/* Either moves ctime. */
	if (S_ISLNK(facts.mode))
		return SYS(fchownat(spot.fd, spot.path.text, (uid_t)-1, (gid_t)-1,
				    AT_SYMLINK_NOFOLLOW));
	return SYS(fchmodat(spot.fd, spot.path.text, stored_mode(facts.mode) & ALLPERMS, 0));
}
