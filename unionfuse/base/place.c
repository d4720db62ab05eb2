#include "unionfuse/base/place.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

#include "common/alloc.h"

/* Not in <linux/magic.h>. */
#define CONFIGFS_MAGIC 0x62656570
#define FUSECTL_MAGIC 0x65735543
#define MQUEUE_MAGIC 0x19800202
#define RPC_PIPEFS_MAGIC 0x67596969
#define NFSD_MAGIC 0x6e667364
#define LUSTRE_MAGIC 0x0bd00bd0

static const unsigned pseudo_filesystems[] = {
	PROC_SUPER_MAGIC,     SYSFS_MAGIC,	    CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC,
	DEVPTS_SUPER_MAGIC,   DEBUGFS_MAGIC,	    TRACEFS_MAGIC,	SECURITYFS_MAGIC,
	SELINUX_MAGIC,	      SMACK_MAGIC,	    BPF_FS_MAGIC,	PSTOREFS_MAGIC,
	EFIVARFS_MAGIC,	      BINFMTFS_MAGIC,	    NSFS_MAGIC,		HUGETLBFS_MAGIC,
	BINDERFS_SUPER_MAGIC, RDTGROUP_SUPER_MAGIC, CONFIGFS_MAGIC,	FUSECTL_MAGIC,
	MQUEUE_MAGIC,	      RPC_PIPEFS_MAGIC,	    NFSD_MAGIC,
};

static const unsigned remote_filesystems[] = {
	NFS_SUPER_MAGIC,  FUSE_SUPER_MAGIC, V9FS_MAGIC,	       CEPH_SUPER_MAGIC, CIFS_SUPER_MAGIC,
	SMB2_SUPER_MAGIC, AFS_FS_MAGIC,	    OCFS2_SUPER_MAGIC, LUSTRE_MAGIC,
};

static bool listed(const unsigned *list, size_t count, unsigned type)
{
	for (size_t i = 0; i < count; i++)
		if (list[i] == type)
			return true;
	return false;
}

int check_filesystem(int fd, bool *remote)
{
	struct statfs info;

	if (fstatfs(fd, &info) < 0)
		return negative_errno();

	unsigned type = (unsigned)info.f_type;
	*remote = listed(remote_filesystems, ARRAY_SIZE(remote_filesystems), type);
	return listed(pseudo_filesystems, ARRAY_SIZE(pseudo_filesystems), type) ? -ENOENT : 0;
}

struct place *place_new(struct place *parent, const char *name, struct match *match,
			size_t capacity)
{
	size_t layers_size = capacity * sizeof(struct place_layer), name_size = strlen(name) + 1;
	struct place *place = xalloc(sizeof(*place) + layers_size + name_size);

	place->parent = place_hold(parent);
	place->name = memcpy((char *)place->layers + layers_size, name, name_size);
	place->match = *match;
	*match = (struct match){ .verdict = match->verdict };
	place->references = 1;
	return place;
}

struct place *place_hold(struct place *place)
{
	if (place)
		place->references++;
	return place;
}

void place_drop(struct place **place)
{
	for (struct place *at = take_pointer(place); at && --at->references == 0;) {
		struct place *parent = at->parent;

		for (size_t i = 0; i < at->layer_count; i++)
			handle_clear(&at->layers[i].handle);
		match_release(&at->match);
		free(at);
		at = parent;
	}
}

struct place_layer *place_layer(struct place *place, unsigned layer_index)
{
	for (size_t i = 0; i < place->layer_count; i++)
		if (place->layers[i].index == layer_index)
			return &place->layers[i];
	return NULL;
}

/* Replace `*pinned`, the parent's directory (NULL above the root), with that of `place`. */
static int descend(struct place *place, unsigned layer_index, struct handle **pinned)
{
	struct place_layer *layer = place_layer(place, layer_index);
	struct place_layer *above = place->parent ? place_layer(place->parent, layer_index) : NULL;
	/* Without O_DIRECTORY, which would set off an automount. */
	AUTO_CLOSE int fd =
		SYS(*pinned ? openat((*pinned)->fd, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC)
			    : fcntl(layer->root_fd, F_DUPFD_CLOEXEC, 0));
	bool remote = above && above->remote;

	handle_unpin(pinned);
	if (fd < 0)
		return fd == -ENOTDIR ? -ENOENT : fd;

	int rc = above && above->dev == layer->dev ? 0 : check_filesystem(fd, &remote);
	if (rc < 0)
		return rc;
	layer->remote = remote;
	*pinned = handle_store(&layer->handle, take_fd(&fd));
	return 0;
}

int place_open(struct place *place, unsigned layer_index, struct handle **pinned)
{
	AUTO_FREE struct place **closed = NULL;
	size_t count = 0;
	int rc = 0;

	*pinned = NULL;
	if (!place || !place_layer(place, layer_index))
		return -ENOENT;
	for (; place && !(*pinned = handle_find(&place_layer(place, layer_index)->handle));
	     place = place->parent)
		APPEND(closed, count, place);
	while (rc == 0 && count > 0)
		rc = descend(closed[--count], layer_index, pinned);
	return rc;
}

static char *prepend(char *end, const char *name)
{
	size_t length = strlen(name);

	/* NOLINTNEXTLINE(bugprone-not-null-terminated-result): it goes before terminated text. */
	end = memcpy(end - length, name, length);
	*--end = '/';
	return end;
}

char *place_path(const struct place *place, const char *name)
{
	size_t length = name ? strlen(name) + 1 : 0;

	for (const struct place *at = place; at->parent; at = at->parent)
		length += strlen(at->name) + 1;
	if (length == 0)
		return xstrdup("/");

	char *end = (char *)xalloc(length + 1) + length;
	if (name)
		end = prepend(end, name);
	for (; place->parent; place = place->parent)
		end = prepend(end, place->name);
	return end;
}
