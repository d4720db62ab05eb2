#include "launcher/commit/sidecars.h"

#include <fcntl.h>
#include <string.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/review/file.h"

#define SUFFIX ".xattrs"

static int write_sidecar(void *context, const struct dirent64 *entry)
{
	const int *dirs = context;
	AUTO_FILE(original);
	AUTO_FILE(copy);
	int rc = file_from_host(&original, dirs[0], entry->d_name);

	if (rc < 0 || original.xattrs.length == 0)
		return rc;
	rc = file_from_host(&copy, dirs[1], entry->d_name);
	if (rc < 0 || xattr_set_equal(&original.xattrs, &copy.xattrs))
		return rc;

	AUTO_FREE char *name = xformat("%s" SUFFIX, entry->d_name);
	AUTO_CLOSE int fd = open_beneath(dirs[1], name, O_WRONLY | O_CREAT | O_EXCL);
	return fd < 0 ? fd : write_all(fd, original.xattrs.bytes, original.xattrs.length);
}

int sidecars_write(int vault, int copy)
{
	return scan_directory(vault, write_sidecar, (int[]){ vault, copy });
}

static int apply_sidecar(void *context, const struct dirent64 *entry)
{
	const int dir = *(const int *)context;
	const char *suffix = strstr(entry->d_name, SUFFIX);

	if (!suffix)
		return 0;

	AUTO_FILE(file);
	AUTO_FREE char *slot = xstrndup(entry->d_name, (size_t)(suffix - entry->d_name));
	int rc = file_from_host(&file, dir, slot);

	/* Setting an attribute takes write permission. Dressing the file takes that away again. */
	if (rc == 0 && !S_ISLNK(file.attributes.st_mode))
		rc = SYS(fchmodat(dir, slot, S_IRWXU, 0));
	if (rc < 0)
		return rc;
	xattr_set_release(&file.xattrs);

	ssize_t length = read_file_at(dir, entry->d_name, SIZE_MAX, &file.xattrs.bytes);
	if (length < 0)
		return (int)length;
	file.xattrs.length = (size_t)length;
	return file_dress(&file, dir, slot) ?: SYS(unlinkat(dir, entry->d_name, 0));
}

int sidecars_apply(int vault, int copy)
{
	return scan_directory(vault, apply_sidecar, &copy);
}
