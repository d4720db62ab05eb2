/* The inside of `struct call_rules`, for the tracer's own files. */
#pragma once

#include "tracer/rules.h"
#include "tracer/syscalls.h"

enum verdict {
	VERDICT_ALLOW,
	VERDICT_DENY,
	VERDICT_KILL,
	VERDICT_FAKE,
	VERDICT_ASK
};

/* What the rules say about one variant of one call. */
struct ruling {
	uint8_t verdict, closeness;
	bool traced, listed, edited;
	/* Of a denied or faked call. */
	int64_t result;
};

struct arg_edit {
	/* The rule's own call, and one of its family. */
	const struct syscall *named, *syscall;
	int named_arg;
	/* The counterpart of `named_arg`, or -1 when there is none. */
	int arg;
	uint64_t value;
};

/* Relative paths start from where the command does. */
struct redirection {
	char *from, *to;
};

struct call_rules {
	/* One bit for each call_rule_kind that was given. */
	unsigned kinds;
	/* A rule is about a call that the vDSO would answer. */
	bool hides_vdso;
	struct arg_edit *edits;
	size_t edit_count;
	struct redirection *redirections;
	size_t redirection_count;
	struct ruling rulings[MAX_SYSCALLS][VARIANTS];
};

static inline bool has_rule(const struct call_rules *rules, enum call_rule_kind kind)
{
	return rules->kinds & 1U << kind;
}
