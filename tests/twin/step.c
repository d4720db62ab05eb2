#include "tests/twin/step.h"

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "common/io.h"
#include "common/scope.h"
#include "tests/twin/describe.h"

const char *step_bytes(const struct step *step)
{
	static char bytes[MAX_LENGTH];

	for (size_t i = 0; i < step->length; i++)
		bytes[i] = (char)(1 + (step->variant + i) % 251);
	return bytes;
}

void step_times(const struct step *step, struct timespec times[2])
{
	const long chosen = step->variant % 1000000000;
	const long nanoseconds[] = { chosen, chosen, chosen, 0, UTIME_OMIT, UTIME_NOW };

	times[0].tv_sec = times[1].tv_sec = step->variant % CHOSEN_TIMES_END;
	times[0].tv_nsec = PICK(nanoseconds, step->slot);
	times[1].tv_nsec = PICK(nanoseconds, step->variant);
}

const char *step_xattr_name(const struct step *step)
{
	static const char *const names[] = {
		"user.a",
		"user.b\n\xff",
		"user.overlay.opaque",
		"user.unionfuse.id",
		"trusted.overlay.opaque",
	};

	return PICK(names, step->other_slot);
}

void step_print(FILE *out, const struct step *step)
{
	fprintf(out, "%s ", step->operation->name);
	describe_name(out, step->path);
	fputc(' ', out);
	describe_name(out, step->other_path);
	fprintf(out, " slots %u,%u mode %o offset %jd length %zu variant %u", step->slot,
		step->other_slot, step->mode, (intmax_t)step->offset, step->length, step->variant);
}

void side_print(FILE *out, const struct side *side)
{
	for (unsigned slot = 0; slot < SLOTS; slot++) {
		char path[PATH_MAX] = "";
		struct stat attributes;

		if (fstat(side->files[slot], &attributes) < 0 ||
		    readlink(fd_path(side->files[slot]).text, path, sizeof(path) - 1) < 0)
			continue;
		fprintf(out, "slot %u: ", slot);
		describe_name(out, path);
		describe_attributes(out, &attributes, WITH_CHOSEN_TIMES);
		fputc('\n', out);
	}
}

void side_open(struct side *side, const char *path)
{
	side->root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (side->root < 0)
		err(EXIT_FAILURE, "cannot open %s", path);
	for (unsigned slot = 0; slot < SLOTS; slot++)
		side->files[slot] = -1;
	for (unsigned slot = 0; slot < MAPPINGS; slot++)
		side->mappings[slot] = (struct mapping){ .fd = -1 };
}

int side_open_file(struct side *side, const char *path, int flags, mode_t mode)
{
	int fd = SYS(openat(side->root, path, flags | O_NONBLOCK | O_CLOEXEC, mode));
	struct stat attributes;

	/* Whether a device fails as forbidden or as absent depends on the mount's nodev. */
	if (fd == -EACCES && fstatat(side->root, path, &attributes, 0) == 0 &&
	    S_ISCHR(attributes.st_mode))
		return -ENXIO;
	return fd;
}

void mapping_release(struct mapping *mapping)
{
	if (mapping->bytes && munmap(take_pointer(&mapping->bytes), MAX_LENGTH) < 0)
		err(EXIT_FAILURE, "cannot unmap");
	close_fd(&mapping->fd);
}

void side_close(struct side *side)
{
	for (unsigned slot = 0; slot < SLOTS; slot++)
		close_fd(&side->files[slot]);
	for (unsigned slot = 0; slot < MAPPINGS; slot++)
		mapping_release(&side->mappings[slot]);
	close_fd(&side->root);
}
