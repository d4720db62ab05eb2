#include "launcher/jail/streams.h"

#include <fcntl.h>
#include <linux/major.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "launcher/jail/input_file.h"
#include "launcher/jail/relay.h"

static const char *const names[] = { "standard input", "standard output", "standard error" };

int streams_reserve(void)
{
	/* No inherited descriptor has FD_CLOEXEC, so that marks the stand-ins. */
	for (int fd = 0; fd < STREAM_COUNT; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) < 0)
			return fail(negative_errno(), "cannot open /dev/null");
	return 0;
}

/* null, zero, full, random and urandom, which the jail has anyway. */
static bool is_harmless_device(const struct stat *file)
{
	unsigned number = minor(file->st_rdev);

	return S_ISCHR(file->st_mode) && major(file->st_rdev) == MEM_MAJOR &&
	       (number == 3 || number == 5 || (number >= 7 && number <= 9));
}

/* One terminal can be relayed as such. `2>/dev/tty` names the same one by another file. */
static bool is_the_terminal(const struct streams *streams, int fd)
{
	unsigned device, other;

	if (ioctl(fd, TIOCGDEV, &device) < 0 || !isatty(fd))
		return false;
	for (int earlier = 0; earlier < fd; earlier++)
		if (streams->each[earlier].kind == STREAM_TERMINAL)
			return ioctl(earlier, TIOCGDEV, &other) == 0 && other == device;
	return true;
}

static enum stream_kind classify(const struct streams *streams, const struct stat *files, int fd)
{
	if (fcntl(fd, F_GETFD) == FD_CLOEXEC)
		return STREAM_CLOSED;
	if (is_harmless_device(&files[fd]))
		return STREAM_DIRECT;
	if (S_ISCHR(files[fd].st_mode) && is_the_terminal(streams, fd))
		return STREAM_TERMINAL;
	if (fd == STDIN_FILENO && S_ISREG(files[fd].st_mode))
		return STREAM_FILE;
	if (fd == STDERR_FILENO && same_file(&files[fd], &files[STDOUT_FILENO]))
		return STREAM_JOINED;
	return STREAM_RELAYED;
}

static int prepare(const struct identity *identity, struct stream *stream, int fd)
{
	if (stream->kind == STREAM_FILE) {
		stream->inner = input_file_reopen(identity, fd);
		if (stream->inner < 0)
			stream->kind = STREAM_RELAYED;
	}
	if (stream->kind != STREAM_RELAYED)
		return 0;

	int rc = relay_new(fd, fd == STDIN_FILENO, &stream->relay, &stream->inner);
	/* Only a pipe's owner can open it as /dev/stderr. */
	if (rc == 0 && identity->shifted)
		rc = SYS(fchown(stream->inner, identity->host_uid, identity->host_gid));
	return rc;
}

int streams_prepare(const struct identity *identity, struct streams *streams)
{
	struct stat files[STREAM_COUNT];

	for (int fd = 0; fd < STREAM_COUNT; fd++)
		streams->each[fd] = (struct stream){ .inner = -1 };
	for (int fd = 0; fd < STREAM_COUNT; fd++) {
		int rc = SYS(fstat(fd, &files[fd]));

		if (rc == 0 && S_ISDIR(files[fd].st_mode))
			return refuse(-EISDIR,
				      "%s is a directory, which would lead out of the jail",
				      names[fd]);
		if (rc == 0) {
			streams->each[fd].kind = classify(streams, files, fd);
			rc = prepare(identity, &streams->each[fd], fd);
		}
		if (rc < 0)
			return fail(rc, "cannot pass on %s", names[fd]);
	}
	return 0;
}

int streams_install(const struct streams *streams, int terminal)
{
	for (int fd = 0; fd < STREAM_COUNT; fd++) {
		const struct stream *stream = &streams->each[fd];
		int source = stream->inner;

		if (stream->kind == STREAM_TERMINAL)
			source = terminal;
		if (stream->kind == STREAM_JOINED)
			source = STDOUT_FILENO;
		if (source >= 0 && dup2(source, fd) < 0)
			return fail(negative_errno(), "cannot pass on %s", names[fd]);
	}
	return 0;
}

int streams_start(struct streams *streams)
{
	for (int fd = 0; fd < STREAM_COUNT; fd++) {
		struct stream *stream = &streams->each[fd];

		if (!stream->relay)
			continue;
		close_fd(&stream->inner);

		int rc = relay_start(stream->relay);
		if (rc < 0)
			return fail(rc, "cannot relay %s", names[fd]);
	}
	return 0;
}

static int finish(struct stream *stream, int fd, bool patient)
{
	AUTO_CLOSE int inner = take_fd(&stream->inner);

	if (stream->relay)
		return relay_finish(take_pointer(&stream->relay), patient);
	if (inner >= 0 && lseek(fd, lseek(inner, 0, SEEK_CUR), SEEK_SET) < 0)
		return negative_errno();
	return 0;
}

int streams_finish(struct streams *streams, bool patient)
{
	int result = 0;

	for (int fd = 0; fd < STREAM_COUNT; fd++) {
		int rc = finish(&streams->each[fd], fd, patient);

		/* nohup leaves an input that cannot be read, which the program saw as empty. */
		if (rc < 0 && !(fd == STDIN_FILENO && rc == -EBADF))
			result = fail(rc, "cannot relay the program's %s", names[fd]);
	}
	return result;
}
