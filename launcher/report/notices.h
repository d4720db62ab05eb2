/*
 * Carries the union's notices from the server's process to the supervisors of its runs, through
 * shared memory of a fixed size. Recording makes no system call, and a repeat costs no room.
 *
 *	supervisor				server
 *	notices_new(), fork			union_config.notice = notices_record
 *	  or notices_open() of a started jail's	union_config.notice_context = notices
 *	notices_begin(), run the program
 *	notices_each()
 *
 * Runs that overlap in one started jail see each other's notices.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "unionfuse/union.h"

struct notices;

/* `learning` makes room for every path that a run uses. Records the error. */
int notices_new(bool learning, struct notices **result);
/* The memfd, borrowed, for a started jail to hand to each run. Recording does not need it open. */
int notices_fd(const struct notices *notices);
/* Takes `fd` over. Records the error. */
int notices_open(int fd, struct notices **result);
void notices_free(struct notices *notices);

/* The union's callback, with a `struct notices` for its context. */
void notices_record(void *context, enum union_notice notice, const char *base_path);

/* Leave earlier notices behind: a run starts here. */
void notices_begin(struct notices *notices);

/* Whether this run had a notice of that kind. Exact, even when paths were dropped. */
bool notices_seen(const struct notices *notices, enum union_notice notice);

typedef void notice_visitor(void *context, const char *base_path);

/* Visit this run's paths of one kind, each once, in order. False if some found no room. */
bool notices_each(const struct notices *notices, enum union_notice notice, notice_visitor *visit,
		  void *context);
