#include "launcher/commit/publish.h"

#include <fcntl.h>
#include <signal.h>

#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/commit/vaults.h"
#include "launcher/review/copy.h"
#include "launcher/review/file.h"
#include "launcher/screen.h"

/* In a vault: the host's version, halfway through an exchange made of three renames. */
#define ASIDE_SUFFIX ".aside"

/* A step with its two ends open. */
struct ends {
	const struct step *step;
	/* A negative errno if the host lacks the directory. */
	int dir;
	const char *name;
	int vault;
	struct slot_name slot;
};

static bool exists(int dir_fd, const char *name)
{
	return fstatat(dir_fd, name, &(struct stat){ 0 }, AT_SYMLINK_NOFOLLOW) == 0;
}

/* NFS and some FUSE filesystems know no flags to rename. */
static int move(int from_dir, const char *from, int to_dir, const char *to)
{
	if (from_dir < 0 || to_dir < 0)
		return from_dir < 0 ? from_dir : to_dir;

	int rc = SYS(renameat2(from_dir, from, to_dir, to, RENAME_NOREPLACE));
	if (rc != -EINVAL)
		return rc;
	return exists(to_dir, to) ? -EEXIST : SYS(renameat(from_dir, from, to_dir, to));
}

static int take(const struct ends *ends)
{
	int rc = move(ends->dir, ends->name, ends->vault, ends->slot.text);

	/* overlayfs cannot rename a directory of its lower layer. We have emptied this one. */
	if (rc != -EXDEV || ends->step->moves || !S_ISDIR(ends->step->before.mode))
		return rc;
	rc = copy_file(ends->dir, ends->name, ends->vault, ends->slot.text)
		     ?: SYS(unlinkat(ends->dir, ends->name, AT_REMOVEDIR));
	if (rc < 0)
		unlinkat(ends->vault, ends->slot.text, AT_REMOVEDIR);
	return rc;
}

static int put(const struct ends *ends)
{
	return move(ends->vault, ends->slot.text, ends->dir, ends->name);
}

struct aside_name {
	char text[sizeof(struct slot_name) + sizeof(ASIDE_SUFFIX)];
};

static struct aside_name aside_name(const struct ends *ends)
{
	struct aside_name name;

	snprintf(name.text, sizeof(name.text), "%s" ASIDE_SUFFIX, ends->slot.text);
	return name;
}

static int finish_exchange(const struct ends *ends)
{
	struct aside_name aside = aside_name(ends);

	if (!exists(ends->vault, aside.text))
		return 0;

	int rc = exists(ends->vault, ends->slot.text) ? put(ends) : 0;
	return rc < 0 ? rc : move(ends->vault, aside.text, ends->vault, ends->slot.text);
}

static int exchange(const struct ends *ends)
{
	if (ends->dir < 0)
		return ends->dir;

	int rc = SYS(
		renameat2(ends->vault, ends->slot.text, ends->dir, ends->name, RENAME_EXCHANGE));
	if (rc != -EINVAL)
		return rc;
	return move(ends->dir, ends->name, ends->vault, aside_name(ends).text)
		       ?: finish_exchange(ends);
}

/* 1 if the step's exchange has been made, 0 if not. */
static int is_swapped(const struct ends *ends)
{
	struct stat slot = { 0 };
	int rc = finish_exchange(ends)
			 ?: SYS(fstatat(ends->vault, ends->slot.text, &slot, AT_SYMLINK_NOFOLLOW));

	return rc == -ENOENT ? 0 : rc < 0 ? rc : slot.st_ino != ends->step->after.ino;
}

static int set_mode(const struct ends *ends, mode_t mode)
{
	AUTO_CLOSE int fd = ends->dir < 0
				    ? ends->dir
				    : open_beneath(ends->dir, ends->name, O_PATH | O_DIRECTORY);

	return fd < 0 ? fd : SYS(chmod(fd_path(fd).text, mode & ALLPERMS));
}

static int rewrite_file(const struct file *model, int handle, const struct stat *found, mode_t mode)
{
	AUTO_CLOSE int fd = SYS(open(fd_path(handle).text, O_WRONLY | O_TRUNC | O_CLOEXEC));
	int rc = fd < 0 ? fd : copy_contents(model->fd, fd, model->attributes.st_size);

	if (rc == 0 && found->st_mode != mode)
		rc = SYS(fchmod(fd, mode & ALLPERMS));
	return rc < 0 ? rc : SYS(fsync(fd));
}

static int rewrite(const struct ends *ends, size_t slot, mode_t mode)
{
	AUTO_FILE(model);
	AUTO_CLOSE int handle =
		ends->dir < 0 ? ends->dir : open_beneath(ends->dir, ends->name, O_PATH);
	struct stat found;
	int rc = handle < 0 ? handle : SYS(fstat(handle, &found));

	if (rc < 0 || (rc = file_from_host(&model, ends->vault, slot_name(slot).text)) < 0)
		return rc;
	if ((found.st_mode & S_IFMT) != (mode & S_IFMT))
		return -ESTALE;
	if (S_ISREG(mode))
		return rewrite_file(&model, handle, &found, mode);
	if (found.st_uid != model.attributes.st_uid || found.st_gid != model.attributes.st_gid)
		rc = SYS(fchownat(handle, "", model.attributes.st_uid, model.attributes.st_gid,
				  AT_EMPTY_PATH));
	xattr_set_filter(&model.xattrs, xattr_is_harmless);
	return rc ?: file_apply_xattrs(&model, handle, ".") ?: set_mode(ends, mode);
}

/* Staging can take long, so look again at each file once nobody else can reach it. */
static int check_taken(const struct ends *ends)
{
	struct stat slot;
	int rc = SYS(fstatat(ends->vault, ends->slot.text, &slot, AT_SYMLINK_NOFOLLOW));

	if (rc < 0)
		return rc;
	if (!S_ISDIR(slot.st_mode) || !S_ISDIR(ends->step->before.mode) || ends->step->moves)
		return same_version(&ends->step->before, &slot) ? 0 : -ESTALE;

	AUTO_CLOSE int dir = open_beneath(ends->vault, ends->slot.text, O_PATH | O_DIRECTORY);
	rc = dir < 0 ? dir : directory_has_entries(dir, NULL);
	return rc > 0 ? -ESTALE : rc;
}

static int do_step(const struct ends *ends)
{
	const struct step *step = ends->step;
	int rc;

	switch (step->kind) {
	case STEP_MODE:
		return set_mode(ends, step->after.mode);
	case STEP_TAKE:
		return exists(ends->vault, ends->slot.text) ? 0 : take(ends);
	case STEP_PUT:
		return exists(ends->vault, ends->slot.text) ? put(ends) : 0;
	case STEP_SWAP:
		rc = is_swapped(ends);
		return rc == 0 ? exchange(ends) : rc < 0 ? rc : 0;
	case STEP_REWRITE:
		return rewrite(ends, step->slot, step->after.mode);
	default:
		return 0;
	}
}

/* A new version that is gone from the host is as good as taken back. */
static int undo_step(const struct ends *ends)
{
	const struct step *step = ends->step;
	int rc = 0;

	switch (step->kind) {
	case STEP_TAKE:
		return exists(ends->vault, ends->slot.text) ? put(ends) : 0;
	case STEP_SWAP:
		rc = is_swapped(ends);
		if (rc > 0)
			rc = exchange(ends);
		return rc == -ENOENT ? put(ends) : rc;
	case STEP_PUT:
		rc = exists(ends->vault, ends->slot.text) ? 0 : take(ends);
		break;
	case STEP_MODE:
		rc = set_mode(ends, step->before.mode);
		break;
	case STEP_REWRITE:
		return rewrite(ends, step->slot + 1, step->before.mode);
	default:
		break;
	}
	return rc == -ENOENT ? 0 : rc;
}

static int run_step(struct transaction *transaction, const struct step *step, bool forward)
{
	const struct journal *journal = &transaction->journal;
	struct ends ends = { .step = step, .slot = slot_name(step->slot) };

	ends.vault = step->kind == STEP_MODE ? -1 : vault_fd(journal, step);
	ends.dir = host_parent(&transaction->host, step->path, &ends.name);

	int rc = forward ? do_step(&ends) : undo_step(&ends);
	if (rc == 0 && forward && !journal->undoing &&
	    (step->kind == STEP_TAKE || step->kind == STEP_SWAP))
		rc = check_taken(&ends);
	if (rc == -ESTALE || rc == -EEXIST || rc == -ENOENT)
		return refuse(-ESTALE, "%s changed on the host meanwhile", step->path);
	return rc < 0 ? fail(rc, "cannot change %s", step->path) : 0;
}

/* Returns how many steps the journal's phase has. */
static ssize_t run_phase(struct transaction *transaction, bool forward, struct progress *progress)
{
	const struct journal *journal = &transaction->journal;
	ssize_t count = 0;

	for (size_t i = 0; i < journal->step_count; i++) {
		const struct step *step =
			&journal->steps[forward ? i : journal->step_count - 1 - i];

		if (step->phase != journal->phase)
			continue;

		int rc = run_step(transaction, step, forward);
		if (rc < 0)
			return rc;
		progress_step(progress);
		count++;
	}
	return count;
}

static int run_phases(struct transaction *transaction, bool forward)
{
	struct journal *journal = &transaction->journal;
	AUTO(progress_end)
	struct progress progress =
		progress_begin(forward ? "Committing" : "Taking back", journal->step_count);
	sigset_t all, before;
	int rc = 0;

	/* Ctrl-C waits until the host is whole again. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	while (rc == 0 && journal->phase != PHASE_PUBLISHED) {
		ssize_t count = run_phase(transaction, forward, &progress);

		rc = count > 0 ? vaults_sync(transaction) : (int)count;
		if (rc < 0 || (!forward && journal->phase == PHASE_OPEN))
			break;
		rc = journal_enter(transaction->dir_fd, journal,
				   forward ? journal->phase + 1 : journal->phase - 1);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	/* A directory that it holds open may have moved. */
	host_release(&transaction->host);
	return rc;
}

int publish(struct transaction *transaction)
{
	return run_phases(transaction, true);
}

int unpublish(struct transaction *transaction)
{
	return run_phases(transaction, false);
}
