#include "launcher/jail/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"

enum {
	CHUNK = 4096,
	NEWLINE_MAPPING = OPOST | ONLCR
};

struct terminal {
	/* The caller's, borrowed. */
	int keyboard, screen;
	int master, wake;
	pthread_t thread;
	bool started;

	/* Keeps output in order. Taken before `lock`. */
	pthread_mutex_t screen_lock;
	/* Guards all below, and is never held across a call that may block. */
	pthread_mutex_t lock;
	/* Whether to hold the terminal whenever we are in the foreground. */
	bool wanted;
	bool held, paused, suspend_typed;
	/* Whether `raw` is in effect, in place of `usual`. */
	bool is_raw;
	struct termios usual, raw;
	/* Typed, and not yet taken by the private terminal. */
	char keys[CHUNK];
	size_t key_count;
};

static void unlock(struct terminal **terminal)
{
	pthread_mutex_unlock(&(*terminal)->lock);
}

static struct terminal *lock(struct terminal *terminal)
{
	pthread_mutex_lock(&terminal->lock);
	return terminal;
}

#define LOCKED(terminal) AUTO(unlock) struct terminal *guard = lock(terminal)

/* A terminal that is not our controlling one has no foreground to be kept out of. */
static bool in_foreground(const struct terminal *terminal)
{
	pid_t group = tcgetpgrp(terminal->keyboard);

	return group < 0 || group == getpgrp();
}

static bool feeds_a_pipeline(void)
{
	struct stat output;

	return fstat(STDOUT_FILENO, &output) == 0 &&
	       (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode));
}

struct terminal *terminal_new(const struct streams *streams, struct terminal_setup *setup)
{
	int keyboard = -1, screen = -1;

	for (int fd = 0; fd < STREAM_COUNT; fd++) {
		if (streams->each[fd].kind == STREAM_TERMINAL) {
			keyboard = keyboard < 0 ? fd : keyboard;
			screen = fd;
		}
	}
	if (keyboard < 0)
		return NULL;

	struct terminal *terminal = xalloc(sizeof(*terminal));
	*terminal = (struct terminal){ .keyboard = keyboard,
				       .screen = screen,
				       .master = -1,
				       .wake = -1,
				       .screen_lock = PTHREAD_MUTEX_INITIALIZER,
				       .lock = PTHREAD_MUTEX_INITIALIZER,
				       .wanted = keyboard == STDIN_FILENO && !feeds_a_pipeline() };
	*setup = (struct terminal_setup){ .foreground =
						  terminal->wanted && in_foreground(terminal) };
	/* These fail only after a hang-up, which the relay then finds. */
	(void)tcgetattr(keyboard, &setup->modes);
	(void)ioctl(keyboard, TIOCGWINSZ, &setup->size);
	return terminal;
}

static bool has_input(int fd)
{
	struct pollfd input = { fd, POLLIN, 0 };

	return poll(&input, 1, 0) == 1 && input.revents == POLLIN;
}

/* Going raw would turn an end-of-file key that was typed ahead into a NUL. */
static void take_finished_lines(struct terminal *terminal)
{
	while (terminal->key_count < CHUNK - 1 && has_input(terminal->keyboard)) {
		char *line = terminal->keys + terminal->key_count;
		ssize_t got = read(terminal->keyboard, line, CHUNK - 1 - terminal->key_count);

		if (got < 0)
			return;
		terminal->key_count += (size_t)got;
		if (got == 0 || (line[got - 1] != '\n' && terminal->key_count < CHUNK - 1))
			terminal->keys[terminal->key_count++] = (char)terminal->usual.c_cc[VEOF];
	}
}

static void make_raw(struct terminal *terminal)
{
	if (tcgetattr(terminal->keyboard, &terminal->usual) < 0)
		return;
	if (terminal->usual.c_lflag & ICANON)
		take_finished_lines(terminal);
	terminal->raw = terminal->usual;
	cfmakeraw(&terminal->raw);
	terminal->raw.c_cflag = terminal->usual.c_cflag;
	terminal->raw.c_oflag = terminal->usual.c_oflag;
	terminal->is_raw = tcsetattr(terminal->keyboard, TCSANOW, &terminal->raw) == 0;
}

/* Modes that are no longer ours belong to the shell, or to a jail that ended before this one. */
static void make_usual(struct terminal *terminal)
{
	struct termios now;

	if (tcgetattr(terminal->keyboard, &now) == 0 && now.c_lflag == terminal->raw.c_lflag &&
	    now.c_iflag == terminal->raw.c_iflag && in_foreground(terminal))
		(void)tcsetattr(terminal->keyboard, TCSANOW, &terminal->usual);
	terminal->is_raw = false;
}

static void apply_state(struct terminal *terminal)
{
	bool raw = terminal->held && !terminal->paused;

	if (raw && !terminal->is_raw)
		make_raw(terminal);
	if (!raw && terminal->is_raw)
		make_usual(terminal);
	if (terminal->wake >= 0)
		(void)eventfd_write(terminal->wake, 1);
}

static bool maps_newlines(const struct termios *modes)
{
	return (modes->c_oflag & NEWLINE_MAPPING) == NEWLINE_MAPPING;
}

/*
 * Our own messages need the real terminal to add carriage returns, so it stops doing that only
 * while the private one has. Returns whether both add them.
 */
static bool follow_newline_mapping(struct terminal *terminal)
{
	struct termios inner, outer;

	if (tcgetattr(terminal->master, &inner) < 0)
		return false;
	if (!terminal->is_raw)
		return maps_newlines(&inner) && tcgetattr(terminal->screen, &outer) == 0 &&
		       maps_newlines(&outer);

	tcflag_t flags = maps_newlines(&inner) ? terminal->usual.c_oflag : 0;
	if (flags != terminal->raw.c_oflag && in_foreground(terminal)) {
		terminal->raw.c_oflag = flags;
		(void)tcsetattr(terminal->keyboard, TCSANOW, &terminal->raw);
	}
	return maps_newlines(&terminal->raw);
}

/* Returns the length, 0 if there is nothing to show now, or -EIO once the jail's side is closed. */
static ssize_t take_output(struct terminal *terminal, char text[static 2 * CHUNK])
{
	LOCKED(terminal);
	ssize_t length = 0,
		got = terminal->paused ? -EAGAIN : SYS(read(terminal->master, text, CHUNK));

	if (got <= 0)
		return got == -EAGAIN ? 0 : -EIO;
	/* A CR and its LF are written together, so the LF is there to be had. */
	while (text[got - 1] == '\r' && got < 2 * (ssize_t)CHUNK &&
	       read(terminal->master, text + got, 1) == 1)
		got++;

	bool doubled = follow_newline_mapping(terminal);
	for (ssize_t i = 0; i < got; i++)
		if (!doubled || text[i] != '\r' || i + 1 == got || text[i + 1] != '\n')
			text[length++] = text[i];
	return length;
}

static ssize_t pass_output(struct terminal *terminal)
{
	char text[2 * CHUNK];

	pthread_mutex_lock(&terminal->screen_lock);

	ssize_t length = take_output(terminal, text);
	/* A failure is a hang-up, which poll reports next. */
	if (length > 0)
		(void)write_all(terminal->screen, text, (size_t)length);
	pthread_mutex_unlock(&terminal->screen_lock);
	return length;
}

/* False if the keyboard cannot be read. */
static bool pass_keys(struct terminal *terminal)
{
	LOCKED(terminal);

	if (terminal->is_raw && terminal->key_count == 0 && has_input(terminal->keyboard)) {
		ssize_t got = SYS(read(terminal->keyboard, terminal->keys, CHUNK));

		if (got <= 0)
			return got == -EAGAIN || got == -EINTR;
		terminal->key_count = (size_t)got;
		if (memchr(terminal->keys, terminal->usual.c_cc[VSUSP], terminal->key_count))
			terminal->suspend_typed = true;
	}

	ssize_t put = write(terminal->master, terminal->keys, terminal->key_count);
	if (put > 0) {
		terminal->key_count -= (size_t)put;
		memmove(terminal->keys, terminal->keys + put, terminal->key_count);
	}
	return true;
}

enum {
	WATCH_WAKE,
	WATCH_MASTER,
	WATCH_KEYBOARD,
	WATCH_COUNT
};

static void choose_watched(struct terminal *terminal, bool listening, struct pollfd *watched)
{
	LOCKED(terminal);
	bool pending = terminal->key_count > 0;

	watched[WATCH_WAKE] = (struct pollfd){ terminal->wake, POLLIN, 0 };
	watched[WATCH_MASTER] = (struct pollfd){ terminal->paused ? -1 : terminal->master,
						 pending ? POLLIN | POLLOUT : POLLIN, 0 };
	watched[WATCH_KEYBOARD] =
		(struct pollfd){ terminal->keyboard,
				 listening && terminal->is_raw && !pending ? POLLIN : 0, 0 };
}

/* Closing the master hangs the private terminal up as well. */
static void hang_up(struct terminal *terminal)
{
	LOCKED(terminal);

	close_fd(&terminal->master);
}

static void *relay(void *context)
{
	struct terminal *terminal = context;
	struct pollfd watched[WATCH_COUNT];
	eventfd_t count;

	for (bool listening = true;;) {
		choose_watched(terminal, listening, watched);
		if (TEMP_FAILURE_RETRY(poll(watched, WATCH_COUNT, -1)) < 0)
			return NULL;
		if (watched[WATCH_WAKE].revents) {
			(void)eventfd_read(terminal->wake, &count);
			continue;
		}
		if (watched[WATCH_KEYBOARD].revents & ~POLLIN) {
			hang_up(terminal);
			return NULL;
		}
		if (watched[WATCH_KEYBOARD].revents || (watched[WATCH_MASTER].revents & POLLOUT))
			listening &= pass_keys(terminal);
		if ((watched[WATCH_MASTER].revents & ~POLLOUT) && pass_output(terminal) < 0)
			return NULL;
	}
}

int terminal_start(struct terminal *terminal, int master)
{
	if (!terminal)
		return 0;
	terminal->master = master;
	terminal->wake = SYS(eventfd(0, EFD_CLOEXEC));

	int rc = terminal->wake < 0 ? terminal->wake : SYS(fcntl(master, F_SETFL, O_NONBLOCK));
	if (rc == 0) {
		terminal_resume(terminal);
		rc = -pthread_create(&terminal->thread, NULL, relay, terminal);
	}
	terminal->started = rc == 0;
	return rc < 0 ? fail(rc, "cannot relay the terminal") : 0;
}

/* Before we stop or ask, show what the program has written so far: at most a terminal's fill. */
static void catch_up(struct terminal *terminal)
{
	for (int i = 0; i < 16 && pass_output(terminal) > 0; i++)
		continue;
}

bool terminal_is_ours(const struct terminal *terminal)
{
	return terminal && terminal->wanted && in_foreground(terminal);
}

bool terminal_demand(struct terminal *terminal, bool may_stop)
{
	if (!terminal || (terminal->held && in_foreground(terminal)))
		return false;
	if (may_stop && !in_foreground(terminal)) {
		catch_up(terminal);
		/* In the background this raises SIGTTOU, and changes nothing. */
		if (tcdrain(terminal->keyboard) < 0)
			return false;
	}
	terminal->wanted = true;
	return in_foreground(terminal);
}

void terminal_release(struct terminal *terminal)
{
	if (!terminal)
		return;
	catch_up(terminal);

	LOCKED(terminal);
	terminal->held = false;
	apply_state(terminal);
}

void terminal_resume(struct terminal *terminal)
{
	if (!terminal)
		return;
	terminal_resize(terminal);

	LOCKED(terminal);
	/* If we were stopped without warning, the shell has put its own modes back since. */
	if (terminal->is_raw)
		make_usual(terminal);
	terminal->held = terminal_is_ours(terminal);
	apply_state(terminal);
}

void terminal_pause(struct terminal *terminal, bool paused)
{
	if (!terminal)
		return;
	if (paused)
		catch_up(terminal);

	LOCKED(terminal);
	terminal->paused = paused;
	apply_state(terminal);
}

bool terminal_suspend_typed(struct terminal *terminal)
{
	if (!terminal)
		return false;

	LOCKED(terminal);
	bool typed = terminal->suspend_typed;
	terminal->suspend_typed = false;
	return typed;
}

void terminal_resize(struct terminal *terminal)
{
	struct winsize size;

	if (!terminal || ioctl(terminal->keyboard, TIOCGWINSZ, &size) < 0)
		return;

	LOCKED(terminal);
	(void)ioctl(terminal->master, TIOCSWINSZ, &size);
}

void terminal_finish(struct terminal *terminal)
{
	if (!terminal)
		return;
	if (terminal->started)
		pthread_join(terminal->thread, NULL);
	terminal_release(terminal);
	close_fd(&terminal->master);
	close_fd(&terminal->wake);
	free(terminal);
}
