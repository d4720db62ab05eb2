/* What the user asked to have done about system calls. Parsing fills it; nothing acts here. */
#pragma once

#include <stdbool.h>

enum call_rule_kind {
	CALL_TRACE,    /* CALLS */
	CALL_DENY,     /* CALLS[:ERRNO] */
	CALL_KILL,     /* CALLS */
	CALL_FAKE,     /* CALLS:VALUE */
	CALL_SET_ARG,  /* CALL:N=VALUE */
	CALL_REDIRECT, /* OLD=NEW */
	CALL_ASK,      /* CALLS */
	CALL_ONLY,     /* CALLS: every call that no such rule lists fails with EPERM */
};

struct call_rules;

struct call_rules *call_rules_new(void);
void call_rules_free(struct call_rules *rules);

/* Parse one option's value. Records the error, with the nearest valid name. */
int call_rules_add(struct call_rules *rules, enum call_rule_kind kind, const char *value);
