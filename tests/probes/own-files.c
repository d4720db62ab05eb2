/* own-files PATH...: uses a file of its own, then counts what it can do to other files. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int lists(const char *name)
{
	DIR *dir = opendir(".");
	int found = 0;

	if (!dir)
		return 0;
	for (const struct dirent *entry; (entry = readdir(dir));)
		found |= strcmp(entry->d_name, name) == 0;
	closedir(dir);
	return found;
}

int main(int argc, char **argv)
{
	char own[5] = "";
	int fd = open("own", O_RDWR | O_CREAT | O_EXCL, 0600), opened = 0;

	if (argc < 2 || fd < 0 || write(fd, "mine", 4) != 4 || pread(fd, own, 4, 0) != 4 ||
	    close(fd) < 0 || unlink("own") < 0)
		return 1;
	for (int i = 1; i < argc; i++)
		opened += open(argv[i], O_RDONLY) >= 0;
	printf("own=%s read=%d listed=%d changed=%d\n", own, opened, lists(argv[1]),
	       unlink(argv[0]) == 0);
	return 0;
}
