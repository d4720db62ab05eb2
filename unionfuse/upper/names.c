#include "unionfuse/upper/names.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "common/scope.h"
#include "common/tree.h"

static bool has_prefix(const char *name)
{
	return strncmp(name, WHITEOUT_PREFIX, strlen(WHITEOUT_PREFIX)) == 0;
}

static struct spelling spell(const char *prefix, const char *name)
{
	struct spelling spelling;
	char *end = mempcpy(stpcpy(spelling.text, prefix), name, strnlen(name, NAME_MAX));

	*end = '\0';
	return spelling;
}

struct spelling entry_spelling(const char *name)
{
	return spell(has_prefix(name) ? ESCAPED_ENTRIES "/" : "", name);
}

struct spelling whiteout_spelling(const char *name)
{
	bool plain = !has_prefix(name) && strlen(name) <= NAME_MAX - strlen(WHITEOUT_PREFIX);

	return spell(plain ? WHITEOUT_PREFIX : ESCAPED_WHITEOUTS "/", name);
}

int spelling_prepare(int dir_fd, const struct spelling *spelling)
{
	const char *slash = strchr(spelling->text, '/');
	if (!slash)
		return 0;

	struct spelling subdirectory = *spelling;
	subdirectory.text[slash - spelling->text] = '\0';

	int rc = SYS(mkdirat(dir_fd, subdirectory.text, 0700));
	return rc == -EEXIST ? 0 : rc;
}

struct scan {
	int fd;
	bool whiteouts;
	spelled_visitor *visit;
	void *context;
};

static int scan_plain_name(void *context, const struct dirent64 *entry)
{
	const struct scan *scan = context;
	unsigned char type = entry->d_type;
	struct stat st;

	if (type == DT_UNKNOWN && fstatat(scan->fd, entry->d_name, &st, AT_SYMLINK_NOFOLLOW) == 0)
		type = (unsigned char)IFTODT(st.st_mode);
	return scan->visit(scan->context, entry->d_name, type, scan->whiteouts);
}

static int scan_escaped(const struct scan *outer, const char *subdirectory, bool whiteouts)
{
	AUTO_CLOSE int fd = open_beneath(outer->fd, subdirectory, O_PATH | O_DIRECTORY);
	struct scan scan = { fd, whiteouts, outer->visit, outer->context };

	return fd < 0 ? fd : scan_directory(fd, scan_plain_name, &scan);
}

static int scan_entry(void *context, const struct dirent64 *entry)
{
	const struct scan *scan = context;
	const char *name = entry->d_name;

	if (!has_prefix(name))
		return scan_plain_name(context, entry);
	if (!has_prefix(name + strlen(WHITEOUT_PREFIX)))
		return scan->visit(scan->context, name + strlen(WHITEOUT_PREFIX), DT_REG, true);
	if (strcmp(name, ESCAPED_ENTRIES) == 0)
		return scan_escaped(scan, name, false);
	return strcmp(name, ESCAPED_WHITEOUTS) == 0 ? scan_escaped(scan, name, true) : 0;
}

int scan_spelled(int dir_fd, spelled_visitor *visit, void *context)
{
	return scan_directory(dir_fd, scan_entry, &(struct scan){ dir_fd, false, visit, context });
}
