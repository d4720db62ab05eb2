#include "launcher/review/delta.h"

#include <errno.h>
#include <git2.h>
#include <stdbool.h>
#include <sys/param.h>

#include "common/error.h"
#include "launcher/review/library.h"

#define FUNCTIONS(X, v) X(v, git_libgit2_init) X(v, git_diff_buffers) X(v, git_odb_hash)
DEFINE_LIBRARY(git, FUNCTIONS);

enum {
	BYTES_PER_LINE = 52
};

static int load(void)
{
	static bool loaded;

	if (loaded)
		return 0;

	int rc = library_load("libgit2.so." LIBGIT2_SOVERSION, "libgit2", git_symbols);
	if (rc == 0 && git.git_libgit2_init() < 0)
		rc = refuse(-ELIBACC, "cannot start libgit2");
	loaded = rc == 0;
	return rc;
}

static int on_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *out)
{
	(void)delta;
	fwrite(hunk->header, 1, hunk->header_len, out);
	return 0;
}

static int on_line(const git_diff_delta *delta, const git_diff_hunk *hunk,
		   const git_diff_line *line, void *out)
{
	(void)delta;
	(void)hunk;
	/* Any other line is the remark that a file lacks its last newline. */
	if (line->origin == '+' || line->origin == '-' || line->origin == ' ')
		fputc(line->origin, out);
	fwrite(line->content, 1, line->content_len, out);
	return 0;
}

static void print_base85(FILE *out, const unsigned char *bytes, size_t length)
{
	static const char digits[] =
		"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
		"!#$%&()*+-;<=>?@^_`{|}~";

	fputc(length <= 26 ? 'A' + (int)length - 1 : 'a' + (int)length - 27, out);
	for (size_t at = 0; at < length; at += 4) {
		uint32_t word = 0;
		char group[5];

		for (size_t i = at; i < at + 4; i++)
			word = word << 8 | (i < length ? bytes[i] : 0);
		for (size_t i = sizeof(group); i-- > 0; word /= 85)
			group[i] = digits[word % 85];
		fwrite(group, 1, sizeof(group), out);
	}
	fputc('\n', out);
}

static int on_binary(const git_diff_delta *delta, const git_diff_binary *binary, void *out)
{
	const git_diff_binary_file *sides[] = { &binary->new_file, &binary->old_file };

	(void)delta;
	fputs("GIT binary patch\n", out);
	for (size_t i = 0; i < 2; i++) {
		const git_diff_binary_file *side = sides[i];

		fprintf(out, "%s %zu\n", side->type == GIT_DIFF_BINARY_DELTA ? "delta" : "literal",
			side->inflatedlen);
		for (size_t at = 0; at < side->datalen; at += BYTES_PER_LINE)
			print_base85(out, (const unsigned char *)side->data + at,
				     MIN(side->datalen - at, (size_t)BYTES_PER_LINE));
		fputc('\n', out);
	}
	return 0;
}

static int compare(FILE *out, struct bytes old, struct bytes new, uint32_t flags)
{
	git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
				     .flags = flags,
				     .context_lines = 3 };

	if (git.git_diff_buffers(old.data, old.length, NULL, new.data, new.length, NULL, &options,
				 NULL, on_binary, on_hunk, on_line, out) < 0)
		return refuse(-ENOMEM, "libgit2 cannot compare the versions");
	return 0;
}

int delta_print_hunks(FILE *out, struct bytes old, struct bytes new)
{
	return load() ?: compare(out, old, new, GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC);
}

static int print_hash(FILE *out, const char *before, struct bytes file)
{
	git_oid hash = { 0 };

	if (file.data && git.git_odb_hash(&hash, file.data, file.length, GIT_OBJECT_BLOB) < 0)
		return refuse(-EINVAL, "libgit2 cannot hash a version");
	fputs(before, out);
	for (size_t i = 0; i < sizeof(hash.id); i++)
		fprintf(out, "%02x", hash.id[i]);
	return 0;
}

int delta_print_binary(FILE *out, struct bytes old, struct bytes new)
{
	int rc = load() ?: print_hash(out, "index ", old) ?: print_hash(out, "..", new);

	fputc('\n', out);
	return rc ?: compare(out, old, new, GIT_DIFF_FORCE_BINARY | GIT_DIFF_SHOW_BINARY);
}
