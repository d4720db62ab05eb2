/* standalone PATH: creates an empty file. It is linked statically, to run in a base of its own. */
#include <fcntl.h>

int main(int argc, char **argv)
{
	return argc != 2 || open(argv[1], O_WRONLY | O_CREAT | O_CLOEXEC, 0644) < 0;
}
