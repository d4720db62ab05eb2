#include "launcher/jail/ask.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>

#include "common/error.h"
#include "common/scope.h"

/* Whole lines only: the program can make a terminal reply to a query, but not press Enter. */
static const struct {
	const char *word;
	enum answer answer;
} words[] = {
	{ "a", ANSWER_ALLOW },	     { "allow", ANSWER_ALLOW }, { "y", ANSWER_ALLOW },
	{ "yes", ANSWER_ALLOW },     { "d", ANSWER_DENY },	{ "deny", ANSWER_DENY },
	{ "n", ANSWER_DENY },	     { "no", ANSWER_DENY },	{ "A", ANSWER_ALWAYS },
	{ "always", ANSWER_ALWAYS }, { "k", ANSWER_KILL },	{ "kill", ANSWER_KILL },
};

int asker_open(struct asker *asker)
{
	asker->tty = SYS(open("/dev/tty", O_RDWR | O_CLOEXEC));
	if (asker->tty < 0) {
		error_record(0, "--ask needs a terminal to ask on, and there is none");
		error_hint("Without one, decide beforehand with --deny, --fake or --kill.");
		return asker->tty;
	}
	asker->withdrawn = SYS(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
	return asker->withdrawn < 0 ? fail(asker->withdrawn, "cannot prepare for --ask") : 0;
}

void asker_release(struct asker *asker)
{
	close_fd(&asker->tty);
	close_fd(&asker->withdrawn);
}

static bool read_line(const struct asker *asker, char *line, size_t size)
{
	struct pollfd watched[] = { { asker->tty, POLLIN, 0 }, { asker->withdrawn, POLLIN, 0 } };

	for (size_t length = 0;;) {
		char key;

		if (TEMP_FAILURE_RETRY(poll(watched, ARRAY_SIZE(watched), -1)) < 0 ||
		    watched[1].revents || read(asker->tty, &key, 1) != 1)
			return false;
		line[length] = '\0';
		if (key == '\n' || key == '\r')
			return true;
		if (length + 1 < size)
			line[length++] = key;
	}
}

static enum answer put_question(const struct asker *asker, const char *call)
{
	char line[16];

	/* What was typed before the question is no answer to it. */
	while (tcflush(asker->tty, TCIFLUSH) == 0 &&
	       dprintf(asker->tty, "unionjail: %s\n  allow (a), deny (d), always (A) or kill (k)? ",
		       call) > 0 &&
	       read_line(asker, line, sizeof(line)))
		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			if (strcmp(line, words[i].word) == 0)
				return words[i].answer;
	dprintf(asker->tty, "\n");
	return ANSWER_DENY;
}

enum answer asker_ask(void *context, const char *call)
{
	struct asker *asker = context;

	(void)eventfd_read(asker->withdrawn, &(eventfd_t){ 0 });
	if (asker->closed)
		return ANSWER_DENY;
	terminal_pause(asker->terminal, true);

	enum answer answer = put_question(asker, call);
	terminal_pause(asker->terminal, false);
	return answer;
}

void asker_withdraw(struct asker *asker, bool for_good)
{
	if (for_good)
		asker->closed = true;
	if (asker->withdrawn >= 0)
		(void)eventfd_write(asker->withdrawn, 1);
}
