#include "launcher/screen.h"

#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/escape.h"
#include "common/scope.h"
#include "common/units.h"

#define CLEAR_LINE "\r\033[K"
#define PROGRESS_DELAY (250 * MILLISECOND)
#define PROGRESS_INTERVAL (100 * MILLISECOND)

static bool is_capable(FILE *out)
{
	return isatty(fileno(out)) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

bool screen_has_colour(FILE *out)
{
	return is_capable(out) && !(getenv("NO_COLOR") ?: "")[0];
}

struct screen_size screen_size(FILE *out)
{
	struct winsize size;

	if (ioctl(fileno(out), TIOCGWINSZ, &size) < 0)
		return (struct screen_size){ SIZE_MAX, SIZE_MAX };
	return (struct screen_size){ size.ws_row ?: 24, size.ws_col ?: 80 };
}

void say(const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		abort();
	va_end(args);

	AUTO_FREE char *escaped = escape(text);
	fprintf(stderr, "unionjail: %s\n", escaped);
}

struct count_text count_of(size_t count, const char *noun)
{
	struct count_text result;
	char digits[24];
	size_t length = (size_t)snprintf(digits, sizeof(digits), "%zu", count), at = 0;

	for (size_t i = 0; i < length; i++) {
		if (i > 0 && (length - i) % 3 == 0)
			result.text[at++] = ',';
		result.text[at++] = digits[i];
	}
	snprintf(result.text + at, sizeof(result.text) - at, "%s%s%s", noun ? " " : "", noun ?: "",
		 noun && count != 1 ? "s" : "");
	return result;
}

int finish_output(FILE *out)
{
	return fflush(out) != 0 || ferror(out) ? fail(negative_errno(), "cannot write the output")
					       : 0;
}

static void do_nothing(int signal)
{
	(void)signal;
}

void pager_open(struct pager *pager, FILE *out)
{
	static const char command[] = "export LESS=\"${LESS-FRX}\"; "
				      "eval \"${PAGER-$(command -v less || echo cat)}\"";
	/* Caught and not ignored, so that the pager starts with the default actions. */
	const struct sigaction survive = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };
	const char *chosen = getenv("PAGER");

	*pager = (struct pager){ .out = out };
	if (!is_capable(out) || (chosen && !chosen[0]))
		return;

	AUTO_FREE char *redirected = xformat("%s >/dev/tty", command);
	/* NOLINTNEXTLINE(cert-env33-c): $PAGER is a shell command by convention, and the user's. */
	FILE *pipe = popen(out == stdout ? command : redirected, "we");
	if (!pipe)
		return;
	*pager = (struct pager){ .out = pipe, .paging = true };
	sigaction(SIGINT, &survive, &pager->interrupt);
	sigaction(SIGPIPE, &survive, &pager->broken_pipe);
}

int pager_close(struct pager *pager)
{
	if (!pager->paging)
		return finish_output(pager->out);
	pclose(pager->out);
	sigaction(SIGINT, &pager->interrupt, NULL);
	sigaction(SIGPIPE, &pager->broken_pipe, NULL);
	return 0;
}

struct progress progress_begin(const char *activity, size_t total)
{
	return (struct progress){ .activity = activity,
				  .total = total,
				  .due = is_capable(stderr) ? monotonic_now() + PROGRESS_DELAY
							    : 0 };
}

void progress_step(struct progress *progress)
{
	progress->done++;
	if (!progress->due || monotonic_now() < progress->due)
		return;
	fprintf(stderr, CLEAR_LINE "%s: %zu%% (%s of %s)", progress->activity,
		100 * progress->done / progress->total, count_of(progress->done, NULL).text,
		count_of(progress->total, NULL).text);
	progress->due = monotonic_now() + PROGRESS_INTERVAL;
	progress->shown = true;
}

void progress_end(struct progress *progress)
{
	if (progress->shown)
		fputs(CLEAR_LINE, stderr);
	progress->shown = false;
}
