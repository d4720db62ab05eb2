#include "unionfuse/upper/intent.h"

#include <fcntl.h>
#include <inttypes.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/tree.h"

/* It holds "INODE TAKEN PATH", where a TAKEN of 0 asks for a discard. */
#define INTENT "intent"

static int intend(struct upper *upper, uint64_t upper_ino, uint32_t taken, const char *path)
{
	AUTO_FREE char *text = xformat("%" PRIu64 " %" PRIu32 " %s", upper_ino, taken, path);

	return upper_write_file(upper, upper->stage_fd, INTENT, text, strlen(text));
}

int intend_discard(struct upper *upper, const char *path, uint64_t upper_ino)
{
	return intend(upper, upper_ino, 0, path);
}

int intend_count(struct upper *upper, const char *path, const struct record *tally)
{
	return intend(upper, tally->upper_ino, tally->facts.taken + 1, path);
}

int intent_drop(struct upper *upper)
{
	return remove_tree(upper->stage_fd, INTENT);
}

static int fulfil(struct upper *upper, char *text)
{
	uint64_t upper_ino = strtoull(text, &text, 10);
	uint32_t taken = (uint32_t)strtoul(text, &text, 10);
	struct record *tally = index_by_upper(&upper->index, upper_ino);
	char *name = strrchr(text, '/');
	struct stat st;

	if (!name)
		return -EUCLEAN;
	*name++ = '\0';

	AUTO_CLOSE int dir = open_beneath(upper->fd, text + 1, O_PATH | O_DIRECTORY);
	int rc = dir < 0 ? dir : SYS(fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW));
	if (rc < 0)
		return rc == -ENOENT ? 0 : rc;
	if (taken)
		return tally ? upper_set_taken(upper, tally, taken) : 0;
	if (st.st_ino != upper_ino)
		return 0;

	uint32_t stage = stage_new(upper);
	rc = SYS(renameat(dir, name, upper->stage_fd, stage_name(stage).text));
	return rc < 0 ? rc : upper_discard(upper, stage, false);
}

static int clear_entry(void *upper, const struct dirent64 *entry)
{
	return strcmp(entry->d_name, INTENT) == 0
		       ? 0
		       : upper_clear_leftover(upper, entry->d_name, entry->d_ino);
}

int upper_recover(struct upper *upper)
{
	AUTO_FREE char *text = NULL;
	int rc = scan_directory(upper->stage_fd, clear_entry, upper);
	ssize_t length = rc < 0 ? rc : read_file_at(upper->stage_fd, INTENT, SIZE_MAX, &text);

	if (length < 0)
		return length == -ENOENT ? 0 : (int)length;
	rc = fulfil(upper, text);
	return rc < 0 ? rc : intent_drop(upper);
}
