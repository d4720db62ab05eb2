#include "launcher/commit/journal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/records.h"

/* The first record, so that its digit has a fixed place. */
#define PHASE_KEY "phase"

struct step *journal_add(struct journal *journal, const struct step *step, const char *path)
{
	APPEND(journal->steps, journal->step_count, *step);

	struct step *added = &journal->steps[journal->step_count - 1];
	added->path = xstrdup(path);
	return added;
}

static int by_turn(const void *first, const void *second)
{
	const struct step *a = first, *b = second;

	if (a->phase != b->phase)
		return (int)a->phase - (int)b->phase;
	return a->phase == PHASE_TAKE || a->phase == PHASE_CLOSE ? path_order(b->path, a->path)
								 : path_order(a->path, b->path);
}

void journal_sort(struct journal *journal)
{
	if (journal->step_count > 1)
		qsort(journal->steps, journal->step_count, sizeof(*journal->steps), by_turn);
}

static void write_stamp(FILE *out, const struct stamp *stamp)
{
	fprintf(out, " %" PRIu32 " %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64, stamp->mode,
		stamp->ino, stamp->size, stamp->mtime, stamp->ctime);
}

static void write_step(FILE *out, const struct step *step)
{
	fprintf(out, "step %c %d %zu %zu %d", step->kind, step->phase, step->vault, step->slot,
		step->moves);
	write_stamp(out, &step->before);
	write_stamp(out, &step->after);
	record_write(out, "", step->path);
	if (step->twin)
		record_write(out, "twin", step->twin);
	if (step->kin)
		record_write(out, "kin", step->kin);
}

static void write_records(FILE *out, const void *context)
{
	const struct journal *journal = context;

	fprintf(out, PHASE_KEY " %d\n", journal->phase);
	record_write(out, "goal", journal->undoing ? "undo" : "commit");
	for (size_t i = 0; i < journal->vault_count; i++)
		record_write(out, journal->vaults[i].on_host ? "host-vault" : "vault",
			     journal->vaults[i].path);
	for (size_t i = 0; i < journal->step_count; i++)
		write_step(out, &journal->steps[i]);
	for (size_t i = 0; i < journal->reset_count; i++)
		record_write(out, "reset", journal->resets[i]);
}

int journal_write(int dir_fd, const struct journal *journal)
{
	int rc =
		records_replace(dir_fd, JOURNAL_FILE, write_records, journal) ?: SYS(fsync(dir_fd));

	return rc < 0 ? fail(rc, "cannot write the journal") : 0;
}

int journal_enter(int dir_fd, struct journal *journal, enum phase phase)
{
	AUTO_CLOSE int fd = open_beneath(dir_fd, JOURNAL_FILE, O_WRONLY | O_DSYNC);
	char digit = (char)('0' + phase);
	int rc = fd < 0 ? fd : (int)SYS(pwrite(fd, &digit, 1, strlen(PHASE_KEY " ")));

	if (rc < 0)
		return fail(rc, "cannot update the journal");
	journal->phase = phase;
	return 0;
}

/* strtoull takes a minus sign too, and wraps around as the cast back does. */
static uint64_t next_number(const char **at)
{
	char *end;
	uint64_t number = strtoull(*at, &end, 10);

	*at = end;
	return number;
}

static void read_stamp(const char **at, struct stamp *stamp)
{
	stamp->mode = (uint32_t)next_number(at);
	stamp->ino = next_number(at);
	stamp->size = next_number(at);
	stamp->mtime = (int64_t)next_number(at);
	stamp->ctime = (int64_t)next_number(at);
}

static int read_step(struct journal *journal, const char *at)
{
	if (!*at || !strchr("wmtpsr", *at))
		return -EBADMSG;

	struct step step = { .kind = (enum step_kind) * at++ };
	step.phase = (enum phase)next_number(&at);
	step.vault = next_number(&at);
	step.slot = next_number(&at);
	step.moves = next_number(&at);
	read_stamp(&at, &step.before);
	read_stamp(&at, &step.after);

	bool has_slot = step.kind != STEP_WATCH && step.kind != STEP_MODE;
	if (at[0] != ' ' || at[1] != '/' || step.phase > PHASE_CLOSE ||
	    (has_slot && step.vault >= journal->vault_count))
		return -EBADMSG;
	journal_add(journal, &step, at + 1);
	return 0;
}

static int read_record(void *context, const char *key, const char *value)
{
	struct journal *journal = context;
	struct step *last = journal->step_count ? &journal->steps[journal->step_count - 1] : NULL;
	bool on_host = strcmp(key, "host-vault") == 0;

	if (strcmp(key, "step") == 0)
		return read_step(journal, value);
	if (strcmp(key, PHASE_KEY) == 0) {
		journal->phase = (enum phase)next_number(&value);
		return journal->phase <= PHASE_REVERTED ? 0 : -EBADMSG;
	}
	if (strcmp(key, "goal") == 0) {
		journal->undoing = strcmp(value, "undo") == 0;
		return 0;
	}
	if (value[0] != '/')
		return -EBADMSG;
	if (on_host || strcmp(key, "vault") == 0)
		APPEND(journal->vaults, journal->vault_count,
		       (struct vault){ xstrdup(value), on_host, -1 });
	else if (strcmp(key, "reset") == 0)
		APPEND(journal->resets, journal->reset_count, xstrdup(value));
	else if (strcmp(key, "twin") == 0 && last && !last->twin)
		last->twin = xstrdup(value);
	else if (strcmp(key, "kin") == 0 && last && !last->kin)
		last->kin = xstrdup(value);
	else
		return -EBADMSG;
	return 0;
}

int journal_read(int dir_fd, struct journal *journal)
{
	int rc = records_read(dir_fd, JOURNAL_FILE, read_record, journal);

	if (rc == -EBADMSG)
		return refuse(rc, "the journal is damaged");
	return rc < 0 ? fail(rc, "cannot read the journal") : 0;
}

void journal_release(struct journal *journal)
{
	for (size_t i = 0; i < journal->vault_count; i++) {
		free(journal->vaults[i].path);
		close_fd(&journal->vaults[i].fd);
	}
	for (size_t i = 0; i < journal->step_count; i++) {
		free(journal->steps[i].path);
		free(journal->steps[i].twin);
		free(journal->steps[i].kin);
	}
	for (size_t i = 0; i < journal->reset_count; i++)
		free(journal->resets[i]);
	free(journal->vaults);
	free(journal->steps);
	free(journal->resets);
	*journal = (struct journal){ 0 };
}

struct slot_name slot_name(size_t slot)
{
	struct slot_name name;

	snprintf(name.text, sizeof(name.text), "%zu", slot);
	return name;
}

int slot_stat(const struct journal *journal, const struct step *step, struct stat *attributes)
{
	return SYS(fstatat(vault_fd(journal, step), slot_name(step->slot).text, attributes,
			   AT_SYMLINK_NOFOLLOW));
}
