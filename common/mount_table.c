#include "common/mount_table.h"

#include <fcntl.h>
#include <string.h>

#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"

/* The kernel writes a space, tab, newline or backslash as a backslash and three octal digits. */
static char *next_field(char **rest)
{
	static char none[1];
	char *field = strsep(rest, " "), *out = field;

	if (!field)
		return none;
	for (const char *at = field; *at; at++) {
		if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
			*out++ = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
			at += 3;
		} else {
			*out++ = *at;
		}
	}
	*out = '\0';
	return field;
}

static struct mount_line parse_line(char *rest)
{
	struct mount_line mount = { .id = strtoull(next_field(&rest), NULL, 10) };

	next_field(&rest); /* the parent's id */
	mount.device = next_field(&rest);
	mount.root = next_field(&rest);
	mount.point = next_field(&rest);
	while (rest && strcmp(next_field(&rest), "-") != 0)
		continue;
	mount.type = next_field(&rest);
	next_field(&rest); /* the source */
	mount.options = next_field(&rest);
	return mount;
}

int mount_table_scan(mount_visitor *visit, void *context)
{
	AUTO_FREE char *table = NULL;
	ssize_t length = read_file_at(AT_FDCWD, "/proc/self/mountinfo", 64 * MIB, &table);
	int rc = length < 0 ? (int)length : 0;

	for (char *rest = table; rc == 0 && rest && *rest;) {
		const struct mount_line mount = parse_line(strsep(&rest, "\n"));

		rc = visit(context, &mount);
	}
	return rc;
}
