/* One file's part of a git-style diff. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "launcher/review/file.h"

struct patch_style {
	FILE *out;
	/* For a person: what is unsafe to print is escaped. Otherwise the patch is exact. */
	bool for_terminal;
	bool colour;
	/* Spell out the changes to binary files too. */
	bool binary;
};

struct patch_side {
	/* Relative. */
	const char *name;
	/* A regular file or a symbolic link. NULL when this side is absent. */
	const struct file *file;
};

/* Prints nothing if git would see no change, and then returns 1. Records the error. */
int patch_print(const struct patch_style *style, struct patch_side old, struct patch_side new);

/* A line that `git apply` skips, for what the format cannot say. */
void patch_remark(const struct patch_style *style, const char *name, const char *remark);
