#include <jansson.h>
#include <string.h>

#include "common/alloc.h"
#include "common/escape.h"
#include "common/scope.h"
#include "launcher/review/file.h"
#include "launcher/review/risk.h"
#include "launcher/review/status.h"

struct line {
	enum change_kind kind;
	/* A rename's old path comes first. */
	const char *path;
	const struct change *change;
};

static int by_path(const void *first, const void *second)
{
	const struct line *a = first, *b = second;

	/* What leaves a path comes before what takes its place. */
	return strcmp(a->path, b->path) ?: (int)b->kind - (int)a->kind;
}

static void print_escaped(FILE *out, const struct line *line)
{
	fprintf(out, "%c ", line->kind);
	escape_to(out, line->path, strlen(line->path), 0);
	if (line->kind == CHANGE_RENAMED) {
		fputs(" -> ", out);
		escape_to(out, line->change->path, strlen(line->change->path), 0);
	}
	fputc('\n', out);
}

static void print_raw(FILE *out, const struct line *line)
{
	fprintf(out, "%c %s%c", line->kind, line->path, '\0');
	if (line->kind == CHANGE_RENAMED)
		fprintf(out, "%s%c", line->change->path, '\0');
}

/* JSON has no spelling for a name that is not UTF-8, so such a one gets ours, and a mark. */
static void set_path(json_t *object, const char *key, const char *path)
{
	if (json_object_set_new(object, key, json_string(path)) == 0)
		return;

	AUTO_FREE char *escaped = escape(path), *mark = xformat("%s_escaped", key);
	json_object_set_new(object, key, json_string(escaped));
	json_object_set_new(object, mark, json_true());
}

static void print_json(FILE *out, const struct line *line)
{
	const struct change *change = line->change;
	const struct stat *side = change->now.st_mode ? &change->now : &change->was;
	char mode[8];

	snprintf(mode, sizeof(mode), "%04o", side->st_mode & ALLPERMS);

	json_auto_t *object = json_pack("{s:s#}", "status", &(char){ (char)line->kind }, 1);
	set_path(object, "path", change->path);
	if (line->kind == CHANGE_RENAMED)
		set_path(object, "old_path", change->base_path);
	json_object_update_new(object,
			       json_pack("{s:s, s:s, s:I, s:s*}", "type",
					 file_type_name(side->st_mode), "mode", mode, "size",
					 (json_int_t)(S_ISDIR(side->st_mode) ? 0 : side->st_size),
					 "risk", change_risk(change)));

	AUTO_FREE char *text = json_dumps(object, JSON_ENSURE_ASCII);
	if (!text)
		abort();
	/* The one control character that JSON lets through. */
	for (char *rest = text; rest;) {
		fputs(strsep(&rest, "\x7f"), out);
		if (rest)
			fputs("\\u007f", out);
	}
}

void status_print(FILE *out, const struct changes *changes, const bool *selected,
		  enum status_format format)
{
	static void (*const printers[])(FILE *, const struct line *) = {
		[STATUS_LINES] = print_escaped,
		[STATUS_NUL_TERMINATED] = print_raw,
		[STATUS_JSON] = print_json,
	};
	AUTO_FREE struct line *lines = NULL;
	size_t count = 0;

	for (size_t i = 0; i < changes->count; i++) {
		const struct change *change = &changes->items[i];
		const char *path =
			change->kind == CHANGE_RENAMED ? change->base_path : change->path;

		if (selected && !selected[i])
			continue;
		APPEND(lines, count, (struct line){ change->kind, path, change });
		if (change->edited)
			APPEND(lines, count,
			       (struct line){ CHANGE_MODIFIED, change->path, change });
	}
	if (count > 1)
		qsort(lines, count, sizeof(*lines), by_path);
	for (size_t i = 0; i < count; i++) {
		if (format == STATUS_JSON)
			fputs(i == 0 ? "[\n" : ",\n", out);
		printers[format](out, &lines[i]);
	}
	if (format == STATUS_JSON)
		fputs(count ? "\n]\n" : "[]\n", out);
}
