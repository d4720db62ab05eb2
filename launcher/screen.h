/* Talking to a person: colour, the size of the terminal, a pager and a progress line. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define BOLD "\033[1m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define CYAN "\033[36m"
#define PLAIN "\033[m"

/* On a terminal that can show it, unless NO_COLOR is set. */
bool screen_has_colour(FILE *out);

struct screen_size {
	size_t rows, columns;
};

/* 24 by 80 for a terminal that does not say, and no limit for what is no terminal. */
struct screen_size screen_size(FILE *out);

/* "unionjail: MESSAGE" on standard error. It is escaped, so it may quote any name. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct count_text {
	char text[64];
};

/* "1 change", "50,000 changes". With a NULL noun, only the number. Use as count_of(...).text. */
struct count_text count_of(size_t count, const char *noun);

/* Flush the stream. Records the error if anything written to it was lost. */
int finish_output(FILE *out);

struct pager {
	FILE *out;
	bool paging;
	struct sigaction interrupt, broken_pipe;
};

/* Write to `pager->out`: the user's pager if `out` is a terminal, or else `out` itself. */
void pager_open(struct pager *pager, FILE *out);
int pager_close(struct pager *pager);

/* Shows on standard error, if that is a terminal, once the work has taken a moment. */
struct progress {
	const char *activity;
	size_t done, total;
	uint64_t due;
	bool shown;
};

struct progress progress_begin(const char *activity, size_t total);
void progress_step(struct progress *progress);

/* Also for AUTO(progress_end). */
void progress_end(struct progress *progress);
