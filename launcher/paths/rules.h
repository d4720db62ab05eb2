/* The path rules in force for a run: the user's own, and those that unionjail adds. */
#pragma once

#include "launcher/options.h"
#include "launcher/paths/pattern.h"

/*
 * To the user's rules this adds the hidden credentials, the seals on /dev, /proc, /sys and the
 * host's `state_dir` (absolute, or NULL), and the way to each mount point and to the working
 * directory. Under `own_files_only` it adds the system's files, the command, its script and its
 * interpreter. `options` must be resolved. The caller releases `rules`.
 */
void path_rules_build(const struct options *options, const char *state_dir,
		      struct path_rules *rules);
