/* The options of `run` and `start`, parsed to data before anything acts on them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tracer/tracer.h"
#include "unionfuse/rules.h"

struct strings {
	char **items;
	size_t count;
};

enum then {
	THEN_DEFAULT,
	THEN_ASK,
	THEN_DISCARD,
	THEN_COMMIT
};

/* Zero means that the user set none. Times are nanoseconds. */
struct limits {
	uint64_t upper_bytes, memory_bytes, timeout, cpu_time, pids;
};

struct options {
	/* Ends with NULL. Empty: the user's shell. */
	char **command;
	char *name;
	enum then then;
	bool in_memory, quiet, root, host_network;

	/* Absolute host paths, the last on top. Empty: the host's root. */
	struct strings bases;
	bool image_layers;
	/* Absolute, inside the jail, or NULL for the caller's directory. */
	char *chdir;
	/* "NAME" or "NAME=VALUE". */
	struct strings env;
	bool keep_env;

	/* The user's own rules, with absolute patterns. */
	struct path_rule *path_rules;
	size_t path_rule_count;
	bool own_files_only;
	/* Absolute and normalised, and not patterns. `read_only` is among the rules as well. */
	struct strings binds, tmpfs, read_only;

	struct call_rules *call_rules;
	bool watch;
	char *log_file, *learn_file, *report_file;
	enum log_format log_format;

	struct limits limits;
};

enum options_for {
	OPTIONS_FOR_RUN,
	OPTIONS_FOR_START
};

/*
 * `argv[0]` is the command's name. Returns 0, or 1 when it has printed help and nothing is left
 * to do. Records the error. In every case the caller releases `options`.
 */
int options_parse(enum options_for command, int argc, char **argv, struct options *options);
void options_release(struct options *options);
