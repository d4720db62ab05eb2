#include "unionfuse/upper/upper.h"

#include <fcntl.h>
#include <inttypes.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/tree.h"

/* Whiteouts are hard links to this empty file: a link costs a third of a new inode. */
#define BLANK "blank"

/* While a staged link of this name and a number exists, that number is the record's `taken`. */
#define UNTAKEN "taken-"

struct numbered stage_name(uint32_t stage)
{
	struct numbered name;

	snprintf(name.text, sizeof(name.text), "%" PRIu32, stage);
	return name;
}

uint32_t stage_new(struct upper *upper)
{
	uint32_t stage = ++upper->last_stage;

	return stage ? stage : ++upper->last_stage;
}

static struct numbered extra_name(uint64_t number, const char *kind)
{
	struct numbered name;

	snprintf(name.text, sizeof(name.text), "%" PRIx64 ".%s", number, kind);
	return name;
}

struct numbered xattrs_file(uint64_t id)
{
	return extra_name(id, "xattrs");
}

struct numbered found_file(uint64_t origin)
{
	return extra_name(origin, "found");
}

/* Publish what was staged if `rc` says that it is whole, and remove it otherwise. */
static int publish(struct upper *upper, const char *staged, int dir_fd, const char *path, int rc)
{
	if (rc == 0)
		rc = SYS(renameat(upper->stage_fd, staged, dir_fd, path));
	if (rc < 0)
		(void)remove_tree(upper->stage_fd, staged);
	return rc;
}

int upper_write_file(struct upper *upper, int dir_fd, const char *path, const void *contents,
		     size_t length)
{
	struct numbered staged = stage_name(stage_new(upper));
	AUTO_CLOSE int fd = open_beneath(upper->stage_fd, staged.text, O_WRONLY | O_CREAT | O_EXCL);

	return fd < 0 ? fd
		      : publish(upper, staged.text, dir_fd, path, write_all(fd, contents, length));
}

int upper_add_whiteout(struct upper *upper, int dir_fd, const char *name)
{
	struct spelling whiteout = whiteout_spelling(name);
	int rc = spelling_prepare(dir_fd, &whiteout);

	if (rc == 0)
		rc = SYS(linkat(upper->bookkeeping_fd, BLANK, dir_fd, whiteout.text, 0));
	if (rc == -ENOENT || rc == -EMLINK) {
		rc = upper_write_file(upper, upper->bookkeeping_fd, BLANK, "", 0);
		if (rc == 0)
			rc = SYS(linkat(upper->bookkeeping_fd, BLANK, dir_fd, whiteout.text, 0));
	}
	return rc == -EEXIST ? 0 : rc;
}

bool upper_has_whiteout(int dir_fd, const char *name)
{
	/* In doubt, what may have been deleted stays deleted. */
	return fstatat(dir_fd, whiteout_spelling(name).text, &(struct stat){ 0 },
		       AT_SYMLINK_NOFOLLOW) == 0 ||
	       errno != ENOENT;
}

int upper_set_taken(struct upper *upper, struct record *record, uint32_t taken)
{
	struct facts facts = record->facts;

	facts.taken = taken;
	return index_update(&upper->index, record, &facts);
}

int upper_take_name(struct upper *upper, struct record *record, int dir_fd, const char *path)
{
	uint32_t before = record->facts.taken;
	AUTO_FREE char *staged = xformat(UNTAKEN "%" PRIu32, before);
	int rc = SYS(linkat(upper->index.fd, record_text(record).text, upper->stage_fd, staged, 0));

	if (rc == 0)
		rc = publish(upper, staged, dir_fd, path,
			     upper_set_taken(upper, record, before + 1));
	if (rc < 0)
		(void)upper_set_taken(upper, record, before);
	return rc;
}

int upper_read_mark(int dir_fd, struct record **result)
{
	struct record_text mark = { 0 };

	*result = NULL;
	if (readlinkat(dir_fd, RECORD_MARK, mark.text, sizeof(mark.text) - 1) < 0)
		return errno == ENOENT ? 0 : negative_errno();

	AUTO_FREE struct record *record = xalloc(sizeof(*record));
	if (!record_parse(mark.text, record))
		return -EUCLEAN;
	*result = take_pointer(&record);
	return 0;
}

int upper_write_mark(struct upper *upper, int dir_fd, const struct record *record)
{
	struct numbered staged = stage_name(stage_new(upper));
	KEEP_TIMES(dir_fd);

	return publish(upper, staged.text, dir_fd, RECORD_MARK,
		       SYS(symlinkat(record_text(record).text, upper->stage_fd, staged.text)));
}

nlink_t union_links(nlink_t stored, const struct record *record)
{
	if (!record)
		return stored;

	const struct facts *facts = &record->facts;
	return stored - 1 +
	       (facts->base_links > facts->taken ? facts->base_links - facts->taken : 0);
}

int upper_drop_xattrs(struct upper *upper, uint64_t id)
{
	struct stat st;

	if (fstatat(upper->extra_fd, xattrs_file(id).text, &st, 0) == 0)
		space_charge(&upper->space, -st.st_size);
	return remove_tree(upper->extra_fd, xattrs_file(id).text);
}

static int drop_extras(struct upper *upper, const struct record *record)
{
	const struct facts *facts = &record->facts;
	int rc = facts->xattrs ? upper_drop_xattrs(upper, facts->xattrs) : 0;

	if (rc == 0 && is_shared(record) && !facts->tally)
		rc = remove_tree(upper->extra_fd, found_file(facts->origin).text);
	return rc;
}

int upper_drop_record(struct upper *upper, struct record *record)
{
	const struct record dropped = { .facts = record->facts };
	int rc = index_remove(&upper->index, record);

	return rc < 0 ? rc : drop_extras(upper, &dropped);
}

struct discard {
	struct upper *upper;
	bool revert;
};

static int discard_entry(void *context, int dir_fd, const char *name, bool is_directory)
{
	const struct discard *discard = context;
	struct upper *upper = discard->upper;
	AUTO_FREE struct record *mark = NULL;
	struct stat st;

	if (strcmp(name, RECORD_MARK) == 0 && upper_read_mark(dir_fd, &mark) == 0 && mark)
		(void)drop_extras(upper, mark);
	if (fstatat(dir_fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return negative_errno();

	struct record *record = is_directory ? NULL : index_by_upper(&upper->index, st.st_ino);
	bool tally = record && record->facts.tally;
	bool last = discard->revert ? st.st_nlink == (record ? 2 : 1)
				    : !tally && union_links(st.st_nlink, record) == 1;
	int rc = 0;

	/* The record goes first: without the staged name, nothing would lead back to it. */
	if (record && last)
		rc = upper_drop_record(upper, record);
	else if (tally && discard->revert)
		rc = upper_set_taken(upper, record, record->facts.taken - 1);
	if (rc == 0)
		rc = SYS(unlinkat(dir_fd, name, is_directory ? AT_REMOVEDIR : 0));
	if (rc == 0 && (is_directory || last))
		space_charge(&upper->space, -space_cost(&st));
	return rc;
}

int upper_discard(struct upper *upper, uint32_t stage, bool revert)
{
	struct discard discard = { upper, revert };

	return walk_tree(upper->stage_fd, stage_name(stage).text, discard_entry, &discard);
}

int upper_clear_leftover(struct upper *upper, const char *name, uint64_t upper_ino)
{
	struct record *record = index_by_upper(&upper->index, upper_ino);
	struct discard discard = { upper, false };
	int rc = 0;

	if (record && strncmp(name, UNTAKEN, strlen(UNTAKEN)) == 0)
		rc = upper_set_taken(upper, record,
				     (uint32_t)strtoul(name + strlen(UNTAKEN), NULL, 10));
	return rc < 0 ? rc : walk_tree(upper->stage_fd, name, discard_entry, &discard);
}

int touch_directory(int dir_fd)
{
	static const struct timespec times[] = { { .tv_nsec = UTIME_OMIT },
						 { .tv_nsec = UTIME_NOW } };

	return SYS(utimensat(dir_fd, "", times, AT_EMPTY_PATH));
}

struct kept_times keep_times(int dir_fd)
{
	struct stat st;

	if (fstat(dir_fd, &st) < 0)
		return (struct kept_times){ .fd = -1 };
	return (struct kept_times){ dir_fd, { st.st_atim, st.st_mtim } };
}

void restore_times(struct kept_times *kept)
{
	/* The change itself has been made, so a failure here cannot be its result. */
	if (kept->fd >= 0)
		(void)utimensat(kept->fd, "", kept->times, AT_EMPTY_PATH);
}
