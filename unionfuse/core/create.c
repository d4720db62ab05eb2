/* New files, and new names for old ones. */
#include <fcntl.h>

#include "unionfuse/acl.h"
#include "unionfuse/core/attributes.h"
#include "unionfuse/core/copy_up.h"
#include "unionfuse/core/directory.h"
#include "unionfuse/core/guard.h"
#include "unionfuse/core/metadata.h"
#include "unionfuse/core/stage.h"
#include "unionfuse/edit.h"
#include "unionfuse/inode_number.h"

/* May let go. */
static int prepare_name(struct unionfs *fs, struct node *dir, const char *name)
{
	AUTO_SIGHTING struct sighting sighting = { 0 };
	int rc = name ? sight(fs, dir, name, 0, &sighting) : 0;

	if (rc == 0 && sighting_exists(&sighting))
		return -EEXIST;
	if (rc == 0)
		rc = guard_name(fs, dir, name, &sighting);
	if (rc == 0)
		rc = check_room(fs, 0);
	return rc < 0 ? rc : copy_up(fs, dir, ALL_DATA);
}

/* What a file made in `dir` gets: its group, its ACLs and with them its mode. May let go. */
static int inherit(struct unionfs *fs, struct node *dir, const struct creation *creation,
		   struct facts *facts, struct xattr_set *xattrs)
{
	AUTO_XATTRS struct xattr_set handed_down = { 0 };
	struct stat parent = { 0 };
	struct stat st = { .st_uid = creation->uid,
			   .st_gid = creation->gid,
			   .st_rdev = creation->rdev };
	int rc = 0;

	/* A directory without a record has nothing to hand down. */
	if (dir->record || !dir->parent)
		rc = attributes_of(fs, dir, &parent);
	if (rc == 0)
		rc = xattrs_of(fs, dir, &handed_down);

	st.st_mode = acl_inherit(&handed_down, creation->mode, creation->umask, xattrs);
	if (parent.st_mode & S_ISGID) {
		st.st_gid = parent.st_gid;
		st.st_mode |= S_ISDIR(st.st_mode) ? S_ISGID : 0;
	}
	*facts = facts_of(fs, &st);
	return rc;
}

/* A file that needs no record is whole as soon as it exists, and is made in place. */
static int make_named(struct unionfs *fs, const struct spot *spot, const struct facts *facts,
		      const struct xattr_set *xattrs, const char *target, struct staged *staged)
{
	if (spot && facts_are_plain(fs, facts) && xattrs->length == 0) {
		staged->number = 0;
		return make_file(fs, spot, facts->mode, target, &staged->made);
	}

	int rc = make_file(fs, &staged->spot, facts->mode, target, &staged->made);
	if (rc == 0)
		rc = metadata_attach(fs, &staged->spot, facts, xattrs, &staged->record);
	if (rc == 0 && spot)
		rc = staged_publish(staged, spot);
	return rc < 0 ? rc : spot_stat(spot ? spot : &staged->spot, &staged->made.st);
}

static int create(struct unionfs *fs, struct node *dir, const char *name,
		  const struct creation *creation, struct node **result, struct stat *attributes)
{
	AUTO_XATTRS struct xattr_set xattrs = { 0 };
	AUTO_SPOT struct spot spot = { .fd = -1 };
	struct facts facts = { 0 };
	int rc = prepare_name(fs, dir, name);

	if (rc == 0)
		rc = inherit(fs, dir, creation, &facts, &xattrs);
	if (rc == 0 && name)
		rc = spot_of_name(fs, dir, name, &spot);
	if (rc < 0)
		return rc;

	AUTO_STAGED struct staged staged = staged_new(fs);
	rc = make_named(fs, name ? &spot : NULL, &facts, &xattrs, creation->target, &staged);
	if (rc == 0 && name)
		rc = touch_if_escaped(&spot, name);
	if (rc < 0)
		return rc;

	struct stat st = staged.made.st;
	struct node *node = node_new(fs, key_in_upper(st.st_ino), dir, name, facts.mode);
	node->ino = inode_number(INO_UPPER_TAG, st.st_ino);
	staged_become(&staged, node);
	if (node->dir)
		node->dir->subdirectories = 0;
	if (name)
		directory_gained(dir, node->type);
	attributes_from_upper(fs, node, &st);
	if (attributes)
		*attributes = st;
	*result = node;
	return 0;
}

int union_create(struct unionfs *fs, struct node *dir, const char *name,
		 const struct creation *creation, struct node **result, struct stat *attributes)
{
	LOCKED(fs);

	return fs_check_full(fs, create(fs, dir, name, creation, result, attributes));
}

static int link_node(struct unionfs *fs, struct node *node, struct node *dir, const char *name)
{
	AUTO_SPOT struct spot from = { .fd = -1 };
	AUTO_SPOT struct spot to = { .fd = -1 };
	int rc = node->dir ? -EPERM : prepare_name(fs, dir, name);

	if (rc == 0)
		rc = prepare_change(fs, node, ALL_DATA);
	if (rc == 0)
		rc = spot_of_node(fs, node, &from);
	if (rc == 0)
		rc = spot_of_name(fs, dir, name, &to);
	if (rc == 0)
		rc = spelling_prepare(to.fd, &to.path);
	if (rc == 0)
		rc = SYS(linkat(from.fd, from.path.text, to.fd, to.path.text, 0));
	if (rc < 0)
		return rc;

	directory_gained(dir, node->type);
	/* The new name is the one to keep: programs link a temporary file and then remove it. */
	if (!node->detached)
		node_add_name(node, node->parent, node->name);
	node_move(fs, node, dir, name);
	if (node->stage && upper_discard(&fs->upper, node->stage, false) == 0)
		node->stage = 0;
	return touch_if_escaped(&to, name);
}

int union_link(struct unionfs *fs, struct node *node, struct node *dir, const char *name,
	       struct stat *attributes)
{
	LOCKED(fs);
	int rc = fs_check_full(fs, link_node(fs, node, dir, name));

	if (rc == 0 && attributes)
		rc = attributes_of(fs, node, attributes);
	if (rc == 0)
		node->references++;
	return rc;
}
