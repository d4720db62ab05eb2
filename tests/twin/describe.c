#include "tests/twin/describe.h"

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/xattr.h>

#include "common/alloc.h"
#include "common/escape.h"
#include "common/io.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "tests/twin/step.h"

enum {
	SHOWN_NAME_LENGTH = 12,
	XATTR_SIZE = 1024,
};

struct listing {
	struct dirent64 *entries;
	size_t count;
};

void describe_name(FILE *out, const char *name)
{
	fputc('"', out);
	while (*name) {
		size_t length = strcspn(name, "/");

		if (length > 2 * (size_t)SHOWN_NAME_LENGTH) {
			escape_to(out, name, SHOWN_NAME_LENGTH, ESCAPE_QUOTES);
			fprintf(out, "{%zu}", length);
		} else {
			escape_to(out, name, length, ESCAPE_QUOTES);
		}
		name += length;
		if (*name)
			fputc(*name++, out);
	}
	fputc('"', out);
}

/* FNV-1a. */
void describe_bytes(FILE *out, const char *bytes, size_t length)
{
	uint32_t hash = 2166136261;

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (unsigned char)bytes[i]) * 16777619;
	fprintf(out, " %zu#%08x", length, hash);
}

static void describe_time(FILE *out, const char *label, struct timespec time)
{
	fprintf(out, " %s %jd.%09ld", label, (intmax_t)time.tv_sec, time.tv_nsec);
}

void describe_attributes(FILE *out, const struct stat *attributes, enum detail detail)
{
	mode_t mode = attributes->st_mode;

	if (detail == AFTER_A_CRASH && S_ISREG(mode))
		mode &= ~(mode_t)(S_ISUID | S_ISGID);
	fprintf(out, " mode %o owner %u:%u links %ju", mode, attributes->st_uid, attributes->st_gid,
		(uintmax_t)attributes->st_nlink);
	if (!S_ISDIR(attributes->st_mode))
		fprintf(out, " size %jd", (intmax_t)attributes->st_size);
	if (detail == AFTER_A_CRASH)
		return;
	if (detail == WITH_EXACT_TIMES || attributes->st_mtime < CHOSEN_TIMES_END)
		describe_time(out, "mtime", attributes->st_mtim);
	else
		fputs(" mtime now", out);
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int describe_xattrs(FILE *out, const char *path)
{
	char list[XATTR_SIZE], value[XATTR_SIZE];
	const char *names[XATTR_SIZE];
	size_t count = 0;
	ssize_t size = SYS(listxattr(path, list, sizeof(list)));

	if (size < 0)
		return (int)size;
	for (const char *name = list; name < list + size; name += strlen(name) + 1)
		names[count++] = name;
	qsort(names, count, sizeof(*names), by_text);
	for (size_t i = 0; i < count; i++) {
		ssize_t length = SYS(getxattr(path, names[i], value, sizeof(value)));

		if (length < 0)
			return (int)length;
		fputc(' ', out);
		describe_name(out, names[i]);
		describe_bytes(out, value, (size_t)length);
	}
	return 0;
}

static int collect(void *context, const struct dirent64 *entry)
{
	struct listing *listing = context;
	struct dirent64 copy = { .d_ino = entry->d_ino, .d_type = entry->d_type };

	snprintf(copy.d_name, sizeof(copy.d_name), "%s", entry->d_name);
	APPEND(listing->entries, listing->count, copy);
	return 0;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct dirent64 *)a)->d_name, ((const struct dirent64 *)b)->d_name);
}

static void listing_release(struct listing *listing)
{
	free(listing->entries);
}

static int list_sorted(int dir_fd, struct listing *listing)
{
	int rc = scan_directory(dir_fd, collect, listing);

	if (listing->count)
		qsort(listing->entries, listing->count, sizeof(*listing->entries), by_name);
	return rc;
}

int describe_listing(FILE *out, int dir_fd)
{
	AUTO(listing_release) struct listing listing = { 0 };
	int rc = list_sorted(dir_fd, &listing);

	for (size_t i = 0; i < listing.count; i++) {
		fprintf(out, " %d", listing.entries[i].d_type);
		describe_name(out, listing.entries[i].d_name);
	}
	return rc;
}

static int describe_contents(FILE *out, int path_fd, mode_t mode)
{
	AUTO_FREE char *bytes = NULL;
	ssize_t length = 0;

	if (S_ISLNK(mode)) {
		bytes = xalloc(PATH_MAX);
		length = SYS(readlinkat(path_fd, "", bytes, PATH_MAX));
	} else if (S_ISREG(mode)) {
		AUTO_CLOSE int fd = SYS(open(fd_path(path_fd).text, O_RDONLY | O_CLOEXEC));

		length = fd < 0 ? fd : read_all(fd, INT_MAX, &bytes);
	}
	if (length > 0)
		describe_bytes(out, bytes, (size_t)length);
	return length < 0 ? (int)length : 0;
}

struct walk {
	FILE *out;
	enum detail detail;
	struct description *result;
};

/* Hard links show as the number of the first line that has the same file. */
static void describe_identity(struct walk *walk, ino_t ino, ino_t listed_ino)
{
	struct description *result = walk->result;
	size_t first = 0;

	APPEND(result->inodes, result->count, ino);
	while (result->inodes[first] != ino)
		first++;
	if (first + 1 < result->count)
		fprintf(walk->out, " same as line %zu", first + 1);
	if (listed_ino && listed_ino != ino)
		fputs(" listed under another number", walk->out);
}

static void describe_failure(FILE *out, const char *what, int rc)
{
	if (rc < 0)
		fprintf(out, " %s: %s", what, strerrorname_np(-rc));
}

static void describe_entry(struct walk *walk, int dir_fd, const char *name, const char *path,
			   ino_t listed_ino)
{
	AUTO(listing_release) struct listing listing = { 0 };
	AUTO_CLOSE int fd = SYS(openat(dir_fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
	struct stat attributes = { 0 };
	int rc = fd < 0 ? fd : SYS(fstat(fd, &attributes));

	describe_name(walk->out, path);
	describe_failure(walk->out, "stat", rc);
	if (rc == 0) {
		describe_identity(walk, attributes.st_ino, listed_ino);
		describe_attributes(walk->out, &attributes, walk->detail);
		describe_failure(walk->out, "xattrs", describe_xattrs(walk->out, fd_path(fd).text));
		describe_failure(walk->out, "read",
				 S_ISDIR(attributes.st_mode)
					 ? list_sorted(fd, &listing)
					 : describe_contents(walk->out, fd, attributes.st_mode));
	}
	fputc('\n', walk->out);
	for (size_t i = 0; i < listing.count; i++) {
		const struct dirent64 *entry = &listing.entries[i];
		AUTO_FREE char *below = path_join(path, entry->d_name);

		describe_entry(walk, fd, entry->d_name, below, entry->d_ino);
	}
}

struct description describe_tree(const char *path, enum detail detail)
{
	struct description result = { 0 };
	size_t size;
	struct walk walk = { open_memstream(&result.text, &size), detail, &result };

	if (!walk.out)
		err(EXIT_FAILURE, "cannot describe %s", path);
	describe_entry(&walk, AT_FDCWD, path, ".", 0);
	if (fclose(walk.out))
		err(EXIT_FAILURE, "cannot describe %s", path);
	return result;
}

void description_release(struct description *description)
{
	free(description->text);
	free(description->inodes);
}

char *first_difference(const char *expected, const char *found)
{
	size_t line = 0;

	for (size_t i = 0; expected[i] == found[i]; i++) {
		if (!expected[i])
			return NULL;
		if (expected[i] == '\n')
			line = i + 1;
	}
	expected += line;
	found += line;
	return xformat("  expected: %.*s\n  found:    %.*s", (int)strcspn(expected, "\n"), expected,
		       (int)strcspn(found, "\n"), found);
}
