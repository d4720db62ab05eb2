/*
 * Finds paths as the jail will see them, before it exists. `bases` are its layers, or none for the
 * host's root. Paths are absolute. A link in a layer leads to the jail's root, not to the host's.
 */
#pragma once

#include <sys/stat.h>

#include "launcher/options.h"
#include "unionfuse/base/matcher.h"

/* Where the host's `path` shows in the jail if it lies in a layer, or NULL. The caller frees it. */
char *locate_host_path(const struct strings *bases, const char *path);

/* As `realpath -m`: links and ".." are followed as far as the path exists. The caller frees it. */
char *locate_real(const struct strings *bases, const char *path);

/* These follow links. The first two return a negative errno on failure. */
int locate_stat(const struct strings *bases, const char *path, struct stat *attributes);
int locate_open_file(const struct strings *bases, const char *path);
bool locate_exists(const struct strings *bases, const char *path);

/* Rules as the union would apply them to these layers. For AUTO(locate_rules_release). */
struct pattern *locate_rules(const struct strings *bases, const struct path_rule *rules,
			     size_t count);
void locate_rules_release(struct pattern **rules);

/* What they say of `path`, whose own links are not followed. The caller releases the result. */
struct match locate_match(const struct pattern *rules, const char *path);
