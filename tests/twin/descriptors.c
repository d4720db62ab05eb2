/* The operations on descriptors and mappings, which outlive copy-ups, renames and deletions. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include "common/io.h"
#include "common/scope.h"
#include "tests/twin/describe.h"
#include "tests/twin/step.h"

static long do_fstat(struct side *side, const struct step *step, struct outcome *outcome)
{
	struct stat attributes;
	int rc = SYS(fstat(side->files[step->slot], &attributes));

	if (rc == 0) {
		describe_attributes(outcome->seen, &attributes, WITH_CHOSEN_TIMES);
		outcome->ino = attributes.st_ino;
	}
	return rc;
}

static long open_slot(struct side *side, const struct step *step, const char *path, int flags,
		      struct outcome *outcome)
{
	int fd = side_open_file(side, path, flags, step->mode);

	fprintf(outcome->seen, " flags %#o", flags);
	if (fd < 0)
		return fd;
	close_fd(&side->files[step->slot]);
	side->files[step->slot] = fd;
	outcome->newborn = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
	return do_fstat(side, step, outcome);
}

static int open_flags(const struct step *step)
{
	static const int flags[] = { O_RDONLY, O_RDONLY, O_RDONLY | O_NOFOLLOW, O_WRONLY,
				     O_RDWR,   O_RDWR,	 O_WRONLY | O_APPEND,	O_RDWR | O_TRUNC,
				     O_RDWR };

	return PICK(flags, step->variant);
}

static long do_open(struct side *side, const struct step *step, struct outcome *outcome)
{
	return open_slot(side, step, step->path, open_flags(step), outcome);
}

static long do_create(struct side *side, const struct step *step, struct outcome *outcome)
{
	int flags = open_flags(step) | O_CREAT | (step->other_slot % 2 ? O_EXCL : 0);

	return open_slot(side, step, step->path, flags, outcome);
}

static long do_tmpfile(struct side *side, const struct step *step, struct outcome *outcome)
{
	return open_slot(side, step, step->path, O_RDWR | O_TMPFILE, outcome);
}

static long do_reopen(struct side *side, const struct step *step, struct outcome *outcome)
{
	return open_slot(side, step, fd_path(side->files[step->other_slot]).text, open_flags(step),
			 outcome);
}

static long do_flink(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return SYS(linkat(AT_FDCWD, fd_path(side->files[step->slot]).text, side->root, step->path,
			  AT_SYMLINK_FOLLOW));
}

static long do_read(struct side *side, const struct step *step, struct outcome *outcome)
{
	static char bytes[MAX_LENGTH];
	ssize_t length = SYS(pread(side->files[step->slot], bytes, step->length, step->offset));

	if (length > 0)
		describe_bytes(outcome->seen, bytes, (size_t)length);
	return length;
}

static long do_write(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return SYS(pwrite(side->files[step->slot], step_bytes(step), step->length, step->offset));
}

static long do_ftruncate(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return SYS(ftruncate(side->files[step->slot], step->offset));
}

static long do_futimens(struct side *side, const struct step *step, struct outcome *outcome)
{
	struct timespec times[2];

	(void)outcome;
	step_times(step, times);
	return SYS(futimens(side->files[step->slot], times));
}

/* After a change for which filesystems differ in when, or whether, they move the mtime. */
static long settle_times(int fd, long rc)
{
	return rc < 0 ? rc : SYS(futimens(fd, NULL));
}

static long do_fallocate(struct side *side, const struct step *step, struct outcome *outcome)
{
	static const int modes[] = { 0, FALLOC_FL_KEEP_SIZE,
				     FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE };
	int fd = side->files[step->slot], mode = PICK(modes, step->variant);

	fprintf(outcome->seen, " mode %d", mode);
	return settle_times(fd, SYS(fallocate(fd, mode, step->offset, (off_t)step->length)));
}

static long do_copy_range(struct side *side, const struct step *step, struct outcome *outcome)
{
	off_t from = step->variant % 5000, to = step->offset;

	(void)outcome;
	return SYS(copy_file_range(side->files[step->other_slot], &from, side->files[step->slot],
				   &to, step->length, 0));
}

static long do_fchmod(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return SYS(fchmod(side->files[step->slot], step->mode));
}

static long do_fsetxattr(struct side *side, const struct step *step, struct outcome *outcome)
{
	int fd = side->files[step->slot];
	int rc = SYS(fsetxattr(fd, step_xattr_name(step), step_bytes(step), step->length % 200, 0));

	return rc < 0 ? rc : describe_xattrs(outcome->seen, fd_path(fd).text);
}

static long do_flock(struct side *side, const struct step *step, struct outcome *outcome)
{
	static const int kinds[] = { LOCK_SH, LOCK_EX, LOCK_EX, LOCK_UN };

	(void)outcome;
	return SYS(flock(side->files[step->slot], PICK(kinds, step->variant) | LOCK_NB));
}

static long do_flist(struct side *side, const struct step *step, struct outcome *outcome)
{
	return describe_listing(outcome->seen, side->files[step->slot]);
}

static long do_fsync(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return SYS(fsync(side->files[step->slot]));
}

static long do_drop_pages(struct side *side, const struct step *step, struct outcome *outcome)
{
	(void)outcome;
	return -posix_fadvise(side->files[step->slot], 0, 0, POSIX_FADV_DONTNEED);
}

static long do_map(struct side *side, const struct step *step, struct outcome *outcome)
{
	AUTO_CLOSE int fd = SYS(fcntl(side->files[step->other_slot], F_DUPFD_CLOEXEC, 0));
	int protection = step->variant % 3 ? PROT_READ | PROT_WRITE : PROT_READ;

	(void)outcome;
	if (fd < 0)
		return fd;

	char *bytes = mmap(NULL, MAX_LENGTH, protection, MAP_SHARED, fd, 0);
	if (bytes == MAP_FAILED)
		return negative_errno();
	mapping_release(&PICK(side->mappings, step->slot));
	PICK(side->mappings, step->slot) = (struct mapping){ bytes, take_fd(&fd) };
	return 0;
}

/* The part of the step's range that lies within both the mapping and its file. */
static int mapped_range(const struct mapping *mapping, const struct step *step, struct iovec *range)
{
	struct stat attributes;
	int rc = SYS(fstat(mapping->fd, &attributes));

	if (rc < 0)
		return rc;

	size_t end = MIN((size_t)attributes.st_size, MAX_LENGTH);
	size_t start = end ? (size_t)step->offset % end : 0;
	*range = (struct iovec){ mapping->bytes + start, MIN(step->length, end - start) };
	return 0;
}

/* Copying through the kernel turns the SIGBUS or SIGSEGV of a bad access into EFAULT. */
static long do_load(struct side *side, const struct step *step, struct outcome *outcome)
{
	static char bytes[MAX_LENGTH];
	struct iovec range, local = { bytes, sizeof(bytes) };
	long rc = mapped_range(&PICK(side->mappings, step->slot), step, &range);

	if (rc == 0)
		rc = SYS(process_vm_readv(getpid(), &local, 1, &range, 1, 0));
	if (rc > 0)
		describe_bytes(outcome->seen, bytes, (size_t)rc);
	return rc;
}

static long do_store(struct side *side, const struct step *step, struct outcome *outcome)
{
	const struct mapping *mapping = &PICK(side->mappings, step->slot);
	struct iovec range, local = { (void *)(uintptr_t)step_bytes(step), step->length };
	long rc = mapped_range(mapping, step, &range);

	(void)outcome;
	if (rc == 0)
		rc = SYS(process_vm_writev(getpid(), &local, 1, &range, 1, 0));
	if (rc <= 0)
		return rc;
	return settle_times(mapping->fd, SYS(msync(mapping->bytes, MAX_LENGTH, MS_SYNC)));
}

const struct operation descriptor_operations[] = {
	{ "open", do_open, 15, 0 },
	{ "open-file", do_open, 25, ON_FILE },
	{ "open-directory", do_open, 12, ON_DIRECTORY },
	{ "create", do_create, 10, NEW_PATH },
	{ "tmpfile", do_tmpfile, 3, ON_DIRECTORY },
	{ "reopen", do_reopen, 4, 0 },
	{ "flink", do_flink, 5, NEW_PATH },
	{ "fstat", do_fstat, 15, 0 },
	{ "read", do_read, 25, 0 },
	{ "write", do_write, 20, 0 },
	{ "ftruncate", do_ftruncate, 5, 0 },
	{ "futimens", do_futimens, 5, 0 },
	{ "fallocate", do_fallocate, 4, 0 },
	{ "copy-range", do_copy_range, 6, 0 },
	{ "fchmod", do_fchmod, 3, 0 },
	{ "fsetxattr", do_fsetxattr, 3, 0 },
	{ "flock", do_flock, 5, 0 },
	{ "flist", do_flist, 12, 0 },
	{ "fsync", do_fsync, 1, 0 },
	{ "drop-pages", do_drop_pages, 8, 0 },
	{ "map", do_map, 14, 0 },
	{ "load", do_load, 8, 0 },
	{ "store", do_store, 6, 0 },
	{ 0 },
};
