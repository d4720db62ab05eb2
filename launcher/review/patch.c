#include "launcher/review/patch.h"

#include <stdarg.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/escape.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/review/delta.h"
#include "launcher/screen.h"

/* A larger file is not read, and counts as binary. */
#define MAX_COMPARED (128 * MIB)

enum {
	/* As in git: a file is binary if it has a NUL this early. */
	SNIFFED = 8000
};

static void bytes_release(struct bytes *bytes)
{
	free(bytes->data);
}

static FILE *open_bytes(struct bytes *bytes)
{
	return memory_stream(&bytes->data, &bytes->length);
}

/* As git quotes names: in double quotes, with octal escapes. */
static char *quote(const char *prefix, const char *name)
{
	AUTO_FREE char *escaped = escape(name);
	struct bytes quoted;

	if (strcmp(escaped, name) == 0 && !strchr(name, '"'))
		return xformat("%s%s", prefix, name);

	FILE *out = open_bytes(&quoted);
	fprintf(out, "\"%s", prefix);
	for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
		if (*at == '"' || *at == '\\')
			fprintf(out, "\\%c", *at);
		else
			fprintf(out, *at < ' ' || *at > '~' ? "\\%03o" : "%c", *at);
	}
	fputc('"', out);
	memory_stream_close(out);
	return quoted.data;
}

static void PRINTF_LIKE(2) heading(const struct patch_style *style, const char *format, ...)
{
	va_list args;

	fputs(style->colour ? BOLD : "", style->out);
	va_start(args, format);
	vfprintf(style->out, format, args);
	va_end(args);
	fputs(style->colour ? PLAIN "\n" : "\n", style->out);
}

void patch_remark(const struct patch_style *style, const char *name, const char *remark)
{
	AUTO_FREE char *quoted = quote("", name);

	heading(style, "# %s: %s", quoted, remark);
}

static unsigned git_mode(const struct file *file)
{
	return file->target ? S_IFLNK : file->attributes.st_mode;
}

static void print_header(const struct patch_style *style, struct patch_side old,
			 struct patch_side new)
{
	AUTO_FREE char *a = quote("a/", old.name), *b = quote("b/", new.name);

	heading(style, "diff --git %s %s", a, b);
	if (!old.file) {
		heading(style, "new file mode %06o", git_mode(new.file));
	} else if (!new.file) {
		heading(style, "deleted file mode %06o", git_mode(old.file));
	} else if (git_mode(old.file) != git_mode(new.file)) {
		heading(style, "old mode %06o", git_mode(old.file));
		heading(style, "new mode %06o", git_mode(new.file));
	}
	if (strcmp(old.name, new.name) != 0) {
		AUTO_FREE char *from = quote("", old.name), *to = quote("", new.name);

		heading(style, "rename from %s", from);
		heading(style, "rename to %s", to);
	}
}

static char *label(const char *prefix, struct patch_side side)
{
	return side.file ? quote(prefix, side.name) : xstrdup("/dev/null");
}

/* A tab tells patch(1) where a name with a space in it ends. */
static void print_label(const struct patch_style *style, const char *mark, const char *prefix,
			struct patch_side side)
{
	AUTO_FREE char *text = label(prefix, side);

	heading(style, "%s %s%s", mark, text, strchr(text, ' ') ? "\t" : "");
}

static void print_escaped(const struct patch_style *style, struct bytes hunks, const char *margin)
{
	for (const char *line = hunks.data, *end; line < hunks.data + hunks.length;
	     line = end + 1) {
		const char *colour = *line == '+'   ? GREEN
				     : *line == '-' ? RED
				     : *line == '@' ? CYAN
						    : NULL;

		end = memchr(line, '\n', (size_t)(hunks.data + hunks.length - line))
			      ?: hunks.data + hunks.length;
		fprintf(style->out, "%s%s", margin, style->colour && colour ? colour : "");
		escape_to(style->out, line, (size_t)(end - line), ESCAPE_KEEP_LAYOUT);
		fputs(style->colour && colour ? PLAIN "\n" : "\n", style->out);
	}
}

/* A pipe often ends on a terminal too. Only form feeds and CRLF may pass, as they hide nothing. */
static bool is_safe_to_print(struct bytes hunks)
{
	AUTO(bytes_release) struct bytes escaped = { 0 };
	FILE *out = open_bytes(&escaped);
	size_t excused = 0;

	escape_to(out, hunks.data, hunks.length, ESCAPE_KEEP_LAYOUT);
	memory_stream_close(out);
	for (size_t i = 0; i < hunks.length; i++) {
		if (hunks.data[i] == '\f')
			excused += strlen("\\x0c") - 1;
		else if (hunks.data[i] == '\r' && hunks.data[i + 1] == '\n')
			excused += strlen("\\r") - 1;
	}
	return escaped.length == hunks.length + excused;
}

static int print_text(const struct patch_style *style, struct patch_side old, struct patch_side new,
		      struct bytes before, struct bytes after)
{
	AUTO(bytes_release) struct bytes hunks = { 0 };
	FILE *out = open_bytes(&hunks);
	int rc = delta_print_hunks(out, before, after);

	memory_stream_close(out);
	if (rc < 0)
		return rc;
	if (!style->for_terminal && !is_safe_to_print(hunks)) {
		patch_remark(style, new.name,
			     "not safe to print, so escaped here and encoded below");
		print_escaped(style, hunks, "# ");
		print_header(style, old, new);
		return delta_print_binary(style->out, before, after);
	}
	print_header(style, old, new);
	if (hunks.length == 0)
		return 0;
	print_label(style, "---", "a/", old);
	print_label(style, "+++", "b/", new);
	if (style->for_terminal)
		print_escaped(style, hunks, "");
	else
		fwrite(hunks.data, 1, hunks.length, style->out);
	return 0;
}

static bool is_binary(const struct file *file)
{
	char start[SNIFFED];
	ssize_t length = file && file->fd >= 0 ? pread(file->fd, start, sizeof(start), 0) : 0;

	return length > 0 && memchr(start, '\0', (size_t)length);
}

static bool is_huge(const struct file *file)
{
	return file && (uint64_t)file->attributes.st_size > MAX_COMPARED;
}

static int load(struct patch_side side, struct bytes *bytes)
{
	if (!side.file)
		return 0;
	if (side.file->target) {
		*bytes = (struct bytes){ xstrdup(side.file->target), strlen(side.file->target) };
		return 0;
	}

	ssize_t length = read_all(side.file->fd, MAX_COMPARED, &bytes->data);
	if (length < 0)
		return fail((int)length, "cannot read %s", side.name);
	bytes->length = (size_t)length;
	return 0;
}

int patch_print(const struct patch_style *style, struct patch_side old, struct patch_side new)
{
	if (old.file && new.file && file_same_contents(old.file, new.file)) {
		if (git_mode(old.file) == git_mode(new.file) && strcmp(old.name, new.name) == 0)
			return 1;
		print_header(style, old, new);
		return 0;
	}

	bool binary = is_binary(old.file) || is_binary(new.file);
	if (is_huge(old.file) || is_huge(new.file) || (binary && !style->binary)) {
		AUTO_FREE char *a = label("a/", old), *b = label("b/", new);

		print_header(style, old, new);
		fprintf(style->out, "Binary files %s and %s differ\n", a, b);
		return 0;
	}

	AUTO(bytes_release) struct bytes before = { 0 };
	AUTO(bytes_release) struct bytes after = { 0 };
	int rc = load(old, &before) ?: load(new, &after);
	if (rc < 0 || !binary)
		return rc ?: print_text(style, old, new, before, after);
	print_header(style, old, new);
	return delta_print_binary(style->out, before, after);
}
