/* The rules that unionjail adds by itself, and what they know. */
#pragma once

#include "launcher/options.h"
#include "launcher/paths/pattern.h"

/* Keys, tokens, browser profiles and histories. */
void hide_credentials(const struct strings *bases, struct path_rules *rules);

/* Whether `path` is a history file, which shells look for whether they need it or not. */
bool is_history_file(const char *path);

/* The system's programs and libraries, and the configuration that they need. */
void show_system(struct path_rules *rules);

/* The command, the script that it is given, and the interpreters that run them. */
void show_command(const struct options *options, struct path_rules *rules);

/* The PATH on which the command is found. */
const char *command_search_path(const struct options *options);
