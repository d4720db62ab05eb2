#include "launcher/review/question.h"

#include <ctype.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <string.h>
#include <termios.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/scope.h"

enum {
	/* Time for a terminal to answer what the program asked it, and for a paste to end. */
	QUIET_MS = 100,
	MAX_FLUSHES = 10000,
	MAX_ANSWER = 4096,
};

FILE *question_open(void)
{
	FILE *terminal = fopen("/dev/tty", "r+e");

	if (!terminal)
		error_record(errno, "cannot ask on the terminal: /dev/tty");
	return terminal;
}

/* Without ICANON, half a line counts as input too. */
static bool await_quiet(int fd, struct termios settings)
{
	settings.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	settings.c_cc[VMIN] = 1;
	settings.c_cc[VTIME] = 0;
	if (tcsetattr(fd, TCSAFLUSH, &settings) < 0)
		return false;
	for (int i = 0; i < MAX_FLUSHES; i++) {
		if (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, QUIET_MS) == 0)
			return true;
		if (tcflush(fd, TCIFLUSH) < 0)
			break;
	}
	return false;
}

static char *read_answer(int fd)
{
	char line[MAX_ANSWER];
	ssize_t length = TEMP_FAILURE_RETRY(read(fd, line, sizeof(line) - 1));

	if (length <= 0)
		return NULL;
	while (length > 0 && isspace((unsigned char)line[length - 1]))
		length--;
	line[length] = '\0';
	return xstrdup(line + strspn(line, " \t"));
}

char *question_ask(FILE *terminal, const char *prompt)
{
	int fd = fileno(terminal);
	struct termios found;
	char *answer = NULL;

	if (fflush(terminal) != 0 || tcgetattr(fd, &found) < 0)
		return NULL;

	struct termios by_line = found;
	by_line.c_lflag |= ICANON | ECHO;
	by_line.c_iflag |= ICRNL;
	if (await_quiet(fd, found) && tcsetattr(fd, TCSAFLUSH, &by_line) == 0 &&
	    fputs(prompt, terminal) >= 0 && fflush(terminal) == 0)
		answer = read_answer(fd);
	tcsetattr(fd, TCSANOW, &found);
	return answer;
}
