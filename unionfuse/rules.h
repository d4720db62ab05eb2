/*
 * Path rules. They are matched against a file's path in the base, which no rename inside the
 * union changes, so a rule follows the file.
 *
 * A pattern is absolute and normalised. Each component is an fnmatch(3) pattern in which a
 * wildcard also matches a leading dot, and a component "**" stands for any number of them. A rule
 * covers all that lies below its match. The deepest match decides what is visible, and at one
 * depth the later kind in this list wins. A hidden directory with something visible below it shows
 * as a passage that holds only that.
 */
#pragma once

enum path_rule_kind {
	/* Absent. */
	PATH_HIDE,
	/* This entry alone is visible: what a directory holds is left to the other rules. */
	PATH_SHOW,
	/* Visible. */
	PATH_READ,
	/* Visible, and may be changed even under own_files_only. */
	PATH_ALLOW,
	/* Absent, whatever any other rule says, at any depth. */
	PATH_SEAL,
	/* Changes fail with EROFS. Says nothing of visibility. */
	PATH_READ_ONLY,
};

struct path_rule {
	enum path_rule_kind kind;
	const char *pattern;
};

/* The pattern that matches `path` and nothing else. The caller frees it. */
char *pattern_escape(const char *path);

/* The way back from pattern_escape(). The caller frees the result. */
char *pattern_unescape(const char *pattern);

/* Where the first component with a wildcard starts. NULL if there is none. */
const char *pattern_wild_part(const char *pattern);
