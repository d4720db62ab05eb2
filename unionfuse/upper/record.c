#include "unionfuse/upper/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/random.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "common/tree.h"

struct record_text record_text(const struct record *record)
{
	const struct facts *facts = &record->facts;
	struct record_text result;

	snprintf(result.text, sizeof(result.text),
		 "%" PRIx64 ",%o,%u,%u,%" PRIx64 ",%" PRIx64 ",%" PRIx64 ",%x,%u,%u,%d", record->id,
		 facts->mode, facts->uid, facts->gid, facts->rdev, facts->xattrs, facts->origin,
		 facts->born, facts->base_links, facts->taken, facts->tally);
	return result;
}

bool record_parse(const char *text, struct record *record)
{
	static const int radixes[] = { 16, 8, 10, 10, 16, 16, 16, 16, 10, 10, 10 };
	uint64_t fields[ARRAY_SIZE(radixes)];
	const char *at = text;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		char *end;

		fields[i] = strtoull(at, &end, radixes[i]);
		at = end + (*end == ',');
	}
	record->id = fields[0];
	record->facts = (struct facts){
		.mode = (uint32_t)fields[1],
		.uid = (uint32_t)fields[2],
		.gid = (uint32_t)fields[3],
		.rdev = fields[4],
		.xattrs = fields[5],
		.origin = fields[6],
		.born = (uint32_t)fields[7],
		.base_links = (uint32_t)fields[8],
		.taken = (uint32_t)fields[9],
		.tally = fields[10],
	};
	/* The text is also how we find the file again, so only the one spelling will do. */
	return strcmp(record_text(record).text, text) == 0;
}

mode_t stored_mode(mode_t mode)
{
	if (S_ISLNK(mode))
		return mode;

	mode_t type = S_ISCHR(mode) || S_ISBLK(mode) ? S_IFREG : mode & S_IFMT;
	return type | (mode & 01777) | (S_ISDIR(mode) ? 0700 : 0600);
}

struct record *index_by_upper(const struct index *index, uint64_t upper_ino)
{
	struct record *record;

	HASH_FIND(by_upper, index->by_upper, &upper_ino, sizeof(upper_ino), record);
	return record;
}

struct record *index_by_origin(const struct index *index, uint64_t origin)
{
	struct record *record;

	HASH_FIND(by_origin, index->by_origin, &origin, sizeof(origin), record);
	return record;
}

static void remember(struct index *index, struct record *record)
{
	struct record *rival = index_by_origin(index, record->facts.origin);

	HASH_ADD(by_upper, index->by_upper, upper_ino, sizeof(record->upper_ino), record);
	if (!record->facts.origin || (rival && record->facts.tally))
		return;
	/* A copy supersedes the tally of its file. */
	if (rival)
		HASH_DELETE(by_origin, index->by_origin, rival);
	HASH_ADD(by_origin, index->by_origin, facts.origin, sizeof(record->facts.origin), record);
}

static void forget(struct index *index, struct record *record)
{
	if (index_by_origin(index, record->facts.origin) == record)
		HASH_DELETE(by_origin, index->by_origin, record);
	HASH_DELETE(by_upper, index->by_upper, record);
	free(record);
}

static int load_entry(void *index, const struct dirent64 *entry)
{
	AUTO_FREE struct record *record = xalloc(sizeof(*record));

	if (!record_parse(entry->d_name, record))
		return -EUCLEAN;
	record->upper_ino = entry->d_ino;
	remember(index, take_pointer(&record));
	return 0;
}

int index_load(struct index *index)
{
	/* Directories' ids are not loaded, so a new one cannot be the highest plus one. */
	if (getrandom(&index->last_id, sizeof(index->last_id), GRND_INSECURE) < 0)
		return negative_errno();
	index->last_id >>= 4;
	return index->fd < 0 ? 0 : scan_directory(index->fd, load_entry, index);
}

void index_unload(struct index *index)
{
	struct record *record = index->by_upper;

	HASH_CLEAR(by_origin, index->by_origin);
	HASH_CLEAR(by_upper, index->by_upper);
	while (record) {
		struct record *next = record->by_upper.next;

		free(record);
		record = next;
	}
}

uint64_t index_new_id(struct index *index)
{
	return ++index->last_id;
}

int index_add(struct index *index, int dir_fd, const char *path, const struct facts *facts,
	      struct record **result)
{
	AUTO_FREE struct record *record = xalloc(sizeof(*record));
	struct stat st;

	record->facts = *facts;
	record->id = index_new_id(index);
	if (fstatat(dir_fd, path, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
	    linkat(dir_fd, path, index->fd, record_text(record).text, 0) < 0)
		return negative_errno();
	record->upper_ino = st.st_ino;
	*result = take_pointer(&record);
	remember(index, *result);
	return 0;
}

int index_update(struct index *index, struct record *record, const struct facts *facts)
{
	const struct record updated = { .facts = *facts, .id = record->id };
	int rc = SYS(renameat(index->fd, record_text(record).text, index->fd,
			      record_text(&updated).text));

	if (rc == 0)
		record->facts = *facts;
	return rc;
}

int index_remove(struct index *index, struct record *record)
{
	int rc = SYS(unlinkat(index->fd, record_text(record).text, 0));

	forget(index, record);
	return rc;
}
