#include "launcher/jail/input_file.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "common/io.h"
#include "common/mounts.h"
#include "common/scope.h"
#include "launcher/jail/adoption.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/process.h"

static int open_through_clone(const struct identity *identity, int fd)
{
	AUTO_FREE char *path = NULL;
	struct stat wanted, found;

	/* Only a mount of our own namespace can be cloned, and `fd` may be of another. */
	int rc = read_link_at(AT_FDCWD, fd_path(fd).text, &path) ?: SYS(fstat(fd, &wanted));
	if (rc < 0)
		return rc;

	AUTO_CLOSE int tree = detached_clone(
		AT_FDCWD, path, MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
	rc = tree < 0 ? tree : SYS(fstat(tree, &found));
	if (rc == 0 && !same_file(&found, &wanted))
		rc = -ESTALE;
	/* So that /dev/stdin can be opened. */
	if (rc == 0 && identity->shifted && !(found.st_mode & S_IROTH))
		rc = adopt_mount(identity, tree);
	return rc < 0 ? rc : SYS(open(fd_path(tree).text, O_RDONLY | O_CLOEXEC));
}

static int open_in_namespace(const struct identity *identity, int fd)
{
	AUTO_CLOSE int channel = -1;
	AUTO(message_release) struct message reply = { 0 };
	AUTO(process_end)
	pid_t helper = process_spawn_with_channel(CLONE_NEWUSER | CLONE_NEWNS, &channel);

	if (helper == 0)
		_exit(channel_pass(channel, MESSAGE_READY, open_through_clone(identity, fd)) < 0);

	int rc = helper < 0 ? helper : channel_expect(channel, "a helper", MESSAGE_READY, &reply);
	return rc < 0 ? rc : take_fd(&reply.fds[0]);
}

int input_file_reopen(const struct identity *identity, int fd)
{
	int flags = fcntl(fd, F_GETFL);
	off_t offset = lseek(fd, 0, SEEK_CUR);

	if (flags < 0 || offset < 0 || (flags & O_ACCMODE) == O_WRONLY)
		return -EBADF;

	AUTO_CLOSE int copy = identity->shifted ? open_through_clone(identity, fd)
						: open_in_namespace(identity, fd);
	if (copy >= 0 && lseek(copy, offset, SEEK_SET) < 0)
		return negative_errno();
	return take_fd(&copy);
}
