/* The options of `run` and `start`, parsed to data before anything acts on them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/strings.h"
#include "tracer/tracer.h"
#include "unionfuse/rules.h"

/* Where commands are looked for when the caller has no PATH. */
#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
/* The kernel's PID_MAX_LIMIT. */
#define MOST_PIDS (4 << 20)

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
	/*
	 * Where the program starts, inside the jail: --chdir, or else the caller's directory, or
	 * "/" if the base lacks that. Absolute and never NULL once resolved.
	 */
	char *chdir;
	/* "NAME" or "NAME=VALUE". */
	struct strings env;
	bool keep_env;

	/* The user's own rules. Their patterns are absolute once resolved. */
	struct path_rule *path_rules;
	size_t path_rule_count;
	/* The second implies the first, and leaves the system's files out too. */
	bool own_files_only, listed_files_only;
	/* Once resolved: absolute, free of links, no patterns. `read_only` is among the rules too.
	 */
	struct strings binds, tmpfs, read_only;

	struct call_rules *call_rules;
	/* `trace`: some of the rules are CALL_TRACE. */
	bool watch, trace;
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

/*
 * Turn the paths as they were typed into the paths that they mean in the jail. Call it once, when
 * `bases` is final: a stored jail remembers its own. Records the error.
 */
int options_resolve(struct options *options);

void options_release(struct options *options);
