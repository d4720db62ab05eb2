#include "unionfuse/ledger.h"

#include <inttypes.h>
#include <string.h>
#include <uthash.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"

/*
 * A line is NUL, then "LENGTH INO SIZE MTIME CTIME MODE PATH" with the numbers in hexadecimal.
 * The leading NUL ends a torn line before it, and LENGTH, the path's, shows it to be torn.
 */

struct line {
	struct stamp stamp;
	UT_hash_handle hh;
};

struct ledger {
	char *text;
	struct line *lines, *by_path;
};

struct stamp stamp_of(const struct stat *attributes)
{
	return (struct stamp){
		.ino = attributes->st_ino,
		.size = (uint64_t)attributes->st_size,
		.mtime = (int64_t)nanoseconds_of(attributes->st_mtim),
		.ctime = (int64_t)nanoseconds_of(attributes->st_ctim),
		.mode = attributes->st_mode,
	};
}

bool stamp_equal(const struct stamp *a, const struct stamp *b)
{
	return a->ino == b->ino && a->size == b->size && a->mtime == b->mtime &&
	       a->ctime == b->ctime && a->mode == b->mode;
}

int ledger_append(int fd, const char *base_path, const struct stamp *stamp)
{
	AUTO_FREE char *line =
		xformat("_%zx %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx32 " %s",
			strlen(base_path), stamp->ino, stamp->size, (uint64_t)stamp->mtime,
			(uint64_t)stamp->ctime, stamp->mode, base_path);
	size_t length = strlen(line);

	line[0] = '\0';
	return write_all(fd, line, length);
}

/* Returns the path, or NULL for a torn line. */
static char *parse_line(char *text, struct stamp *stamp)
{
	uint64_t fields[6];

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		fields[i] = strtoull(text, &text, 16);
		if (*text++ != ' ')
			return NULL;
	}
	*stamp = (struct stamp){ fields[1], fields[2], (int64_t)fields[3], (int64_t)fields[4],
				 (uint32_t)fields[5] };
	return strlen(text) == fields[0] ? text : NULL;
}

int ledger_load(int fd, struct ledger **result)
{
	char *text;
	ssize_t length = read_all(fd, SIZE_MAX, &text);
	size_t count = 0;

	if (length < 0)
		return (int)length;
	for (char *at = text; at < text + length; at += strlen(at) + 1)
		count++;

	struct ledger *ledger = xalloc(sizeof(*ledger));
	struct line *next = xrealloc(NULL, count, sizeof(*next)), *earlier;
	*ledger = (struct ledger){ .text = text, .lines = next };
	for (char *at = text; at < text + length; at += strlen(at) + 1) {
		char *path = parse_line(at, &next->stamp);

		if (!path)
			continue;
		HASH_FIND_STR(ledger->by_path, path, earlier);
		if (earlier) {
			earlier->stamp = next->stamp;
		} else {
			HASH_ADD_KEYPTR(hh, ledger->by_path, path, strlen(path), next);
			next++;
		}
	}
	*result = ledger;
	return 0;
}

const struct stamp *ledger_find(const struct ledger *ledger, const char *base_path)
{
	struct line *line;

	HASH_FIND_STR(ledger->by_path, base_path, line);
	return line ? &line->stamp : NULL;
}

void ledger_free(struct ledger *ledger)
{
	if (!ledger)
		return;
	HASH_CLEAR(hh, ledger->by_path);
	free(ledger->lines);
	free(ledger->text);
	free(ledger);
}
