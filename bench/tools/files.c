/*
 * bench-files read FILE               print the length and a sum of the contents
 * bench-files write FILE SIZE COUNT   COUNT writes of SIZE bytes to a new file
 * bench-files append FILE...          one line to each
 *
 * Each closes its files and checks that, since a filesystem may do its work there.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "bench/tools/tool.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"

#define READ_SIZE (128 * KIB)

static uint64_t words[MIB / sizeof(uint64_t)];

static int open_file(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC, 0644);

	if (fd < 0)
		err(EXIT_FAILURE, "cannot open %s", path);
	return fd;
}

static void finish_file(int fd, const char *path, long rc)
{
	if (rc == 0)
		rc = SYS(close(fd));
	if (rc < 0)
		errx(EXIT_FAILURE, "%s: %s", path, strerror((int)-rc));
}

/* One word of each cache line, so that the sum costs little beside the read. */
static void read_file(const char *path)
{
	int fd = open_file(path, O_RDONLY);
	uint64_t total = 0, sum = 0;
	ssize_t length;

	while ((length = SYS(read(fd, words, READ_SIZE))) > 0) {
		for (size_t i = 0; i < (size_t)length / sizeof(*words); i += 8)
			sum += words[i] ^ (total + i);
		total += (uint64_t)length;
	}
	finish_file(fd, path, length);
	printf("%" PRIu64 " %" PRIx64 "\n", total, sum);
}

static void write_file(const char *path, size_t size, size_t count)
{
	int fd = open_file(path, O_WRONLY | O_CREAT | O_EXCL), rc = 0;

	memset(words, 'x', size);
	for (size_t i = 0; rc == 0 && i < count; i++) {
		words[0] = i * i;
		rc = write_all(fd, words, size);
	}
	finish_file(fd, path, rc);
}

static void append_line(const char *path)
{
	static const char line[] = "one more line\n";
	int fd = open_file(path, O_WRONLY | O_APPEND);

	finish_file(fd, path, write_all(fd, line, sizeof(line) - 1));
}

int main(int argc, char **argv)
{
	const char *job = argc > 2 ? argv[1] : "";

	if (strcmp(job, "read") == 0 && argc == 3) {
		read_file(argv[2]);
	} else if (strcmp(job, "write") == 0 && argc == 5) {
		write_file(argv[2], number_up_to(argv[3], MIB), number_up_to(argv[4], UINT32_MAX));
	} else if (strcmp(job, "append") == 0) {
		for (int i = 2; i < argc; i++)
			append_line(argv[i]);
	} else {
		errx(EXIT_FAILURE,
		     "usage: bench-files read FILE | write FILE SIZE COUNT | append FILE...");
	}
	return EXIT_SUCCESS;
}
