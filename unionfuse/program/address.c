#include "unionfuse/program/address.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/mount_table.h"
#include "common/paths.h"
#include "common/scope.h"

struct search {
	uint64_t mount_id;
	struct address *address;
};

static int find_mount(void *context, const struct mount_line *mount)
{
	const struct search *search = context;
	struct address *address = search->address;

	if (mount->id != search->mount_id || !path_within(address->path, mount->point))
		return 0;

	AUTO_FREE char *joined = xformat("%s/%s/%s", mount->device, mount->root,
					 path_below(address->path, mount->point));
	address->on_device = path_from("/", joined);
	return 1;
}

int address_of(const char *path, const char *role, struct address *address)
{
	struct statx st;

	address->path = realpath(path, NULL);
	if (!address->path || statx(AT_FDCWD, address->path, 0, STATX_TYPE | STATX_MNT_ID, &st) < 0)
		return fail(negative_errno(), "cannot use %s as %s", path, role);
	if (!S_ISDIR(st.stx_mode))
		return fail(-ENOTDIR, "cannot use %s as %s", path, role);

	int rc = mount_table_scan(find_mount, &(struct search){ st.stx_mnt_id, address });
	return rc < 0 ? fail(rc, "cannot read the table of mounts") : 0;
}

void address_release(struct address *address)
{
	free(take_pointer(&address->path));
	free(take_pointer(&address->on_device));
}

static const char *within(const char *inner, const char *outer)
{
	return inner && outer && path_within(inner, outer) ? path_below(inner, outer) : NULL;
}

const char *address_within(const struct address *inner, const struct address *outer)
{
	const char *by_path = within(inner->path, outer->path);

	return by_path ? by_path : within(inner->on_device, outer->on_device);
}
