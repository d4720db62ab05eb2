/* standalone PATH: appends a line to it. Linked statically, to run in a base of its own. */
#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644) : -1;

	return fd < 0 || write(fd, "jail\n", 5) != 5;
}
