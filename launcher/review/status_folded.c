#include <string.h>
#include <sys/param.h>

#include "common/alloc.h"
#include "common/escape.h"
#include "common/paths.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/review/risk.h"
#include "launcher/review/status.h"
#include "launcher/screen.h"

enum {
	/* A new or deleted tree with more entries than this is bulk, and takes one line. */
	BULK = 16,
	/* A path is never cut to less. */
	MIN_PATH_COLUMNS = 24,
};

enum section {
	SECTION_RISKY,
	SECTION_DELETED,
	SECTION_REST,
	SECTION_COUNT
};

struct page {
	FILE *out;
	size_t columns;
	bool colour;
};

/* Changes in tree order, and how many lines they may take. */
struct range {
	const struct change **items;
	size_t count, lines;
};

char *status_counts(const struct change_counts *counts)
{
	const size_t numbers[] = { counts->added, counts->modified, counts->deleted,
				   counts->renamed };
	static const char *const words[] = { "added", "modified", "deleted", "renamed" };
	char *text = xstrdup("");

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (numbers[i] == 0)
			continue;

		AUTO_FREE char *before = text;
		text = xformat("%s%s%s %s", before, before[0] ? ", " : "",
			       count_of(numbers[i], NULL).text, words[i]);
	}
	return text;
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* Cuts out the middle. No character is wider on the screen than it is long in UTF-8. */
static void print_path(const struct page *page, const char *path, size_t room)
{
	AUTO_FREE char *text = escape(path);
	size_t length = strlen(text);

	room = MAX(room, MIN_PATH_COLUMNS);
	if (length <= room) {
		fputs(text, page->out);
		return;
	}

	size_t head = room / 4, tail = length - (room - head - strlen("..."));
	while (continues_character(text[head]))
		head--;
	while (continues_character(text[tail]))
		tail++;
	fprintf(page->out, "%.*s...%s", (int)head, text, text + tail);
}

static void print_line(const struct page *page, int letter, const char *path, const char *note,
		       bool risky)
{
	const char *colour = letter == CHANGE_ADDED	? GREEN
			     : letter == CHANGE_DELETED ? RED
							: YELLOW;
	size_t taken = strlen("  A ") + (note ? strlen("  ()") + strlen(note) : 0) + 1;

	fprintf(page->out, "  %s%s%c ", page->colour && risky ? BOLD : "",
		page->colour ? colour : "", letter);
	print_path(page, path, page->columns - MIN(taken, page->columns));
	if (note)
		fprintf(page->out, "  (%s)", note);
	fprintf(page->out, "%s\n", page->colour ? PLAIN : "");
}

static void print_change(const struct page *page, const struct change *change)
{
	const char *risk = change_risk(change);
	AUTO_FREE char *path = change->kind == CHANGE_RENAMED
				       ? xformat("%s -> %s", change->base_path, change->path)
				       : xstrdup(change->path);

	print_line(page, (int)change->kind, path,
		   risk
			   ?: change->edited ? "and modified"
					     : NULL,
		   risk);
}

static void print_group(const struct page *page, struct range range, const char *label)
{
	struct change_counts counts = { 0 };
	const char *risk = change_risk(range.items[0]);
	int letter = (int)range.items[0]->kind;
	uint64_t bytes = 0;

	for (size_t i = 0; i < range.count; i++) {
		const struct change *change = range.items[i];
		const struct stat *side = change->now.st_mode ? &change->now : &change->was;

		count_change(&counts, change);
		bytes += S_ISREG(side->st_mode) ? (uint64_t)side->st_size : 0;
		if ((int)change->kind != letter)
			letter = '*';
		if (risk && change_risk(change) != risk)
			risk = "risky";
	}

	AUTO_FREE char *numbers = status_counts(&counts);
	AUTO_FREE char *note = xformat("%s%s%s, %s", risk ?: "", risk ? ": " : "", numbers,
				       format_size(bytes).text);
	print_line(page, letter, label, note, risk);
}

/* The deepest path that is or holds every one in the range. */
static char *common_root(struct range range)
{
	char *root = xstrdup(range.items[0]->path);

	while (!path_within(range.items[range.count - 1]->path, root))
		path_climb(&root);
	return root;
}

/* One part for the root itself, if it changed, and one for each entry in it. */
static size_t split(struct range range, const char *root, struct range **parts)
{
	size_t count = 0;

	for (size_t i = 0, end; i < range.count; i = end) {
		const char *path = range.items[i]->path, *rest = path_below(path, root);
		AUTO_FREE char *entry = xstrndup(path, (size_t)(strchrnul(rest, '/') - path));

		for (end = i + 1; *rest && end < range.count; end++)
			if (!path_within(range.items[end]->path, entry))
				break;
		APPEND(*parts, count, (struct range){ range.items + i, end - i, 0 });
	}
	return count;
}

static bool is_bulk(struct range range)
{
	const struct change *top = range.items[0];

	return range.count > BULK && (adds_directory(top) || removes_directory(top)) &&
	       path_within(range.items[range.count - 1]->path, top->path) && !change_risk(top);
}

static size_t lines_wanted(struct range range)
{
	return is_bulk(range) ? 1 : range.count;
}

/* One line each, and then the rest in turns, so that the small parts get all that they want. */
static void share_lines(struct range *parts, size_t count, size_t lines)
{
	for (bool wanted = true; wanted && lines > 0;) {
		wanted = false;
		for (size_t i = 0; i < count && lines > 0; i++) {
			if (parts[i].count > 0 && parts[i].lines < lines_wanted(parts[i])) {
				parts[i].lines++;
				lines--;
				wanted = true;
			}
		}
	}
}

static int by_size(const void *first, const void *second)
{
	const struct range *a = first, *b = second;

	return (a->count < b->count) - (a->count > b->count) ?: (a->items > b->items ? 1 : -1);
}

static void print_range(const struct page *page, struct range range);

/* There are more parts than lines: the largest get one each, and the others share the last. */
static void print_crowd(const struct page *page, struct range *parts, size_t count, size_t lines,
			const char *root)
{
	AUTO_FREE char *label = path_join(root, "...");
	struct range rest = { 0 };

	qsort(parts, count, sizeof(*parts), by_size);
	for (size_t i = 0; i < count; i++) {
		parts[i].lines = 1;
		if (i + 1 < lines)
			print_range(page, parts[i]);
		else
			for (size_t k = 0; k < parts[i].count; k++)
				APPEND(rest.items, rest.count, parts[i].items[k]);
	}
	if (rest.count > 0)
		print_group(page, rest, label);
	free(rest.items);
}

static void print_range(const struct page *page, struct range range)
{
	if (range.count <= range.lines) {
		for (size_t i = 0; i < range.count; i++)
			print_change(page, range.items[i]);
		return;
	}

	AUTO_FREE char *root = common_root(range), *label = path_join(root, "");
	if (range.lines == 1) {
		print_group(page, range, label);
		return;
	}

	AUTO_FREE struct range *parts = NULL;
	size_t count = split(range, root, &parts);
	if (count > range.lines) {
		print_crowd(page, parts, count, range.lines, root);
		return;
	}
	share_lines(parts, count, range.lines);
	for (size_t i = 0; i < count; i++)
		print_range(page, parts[i]);
}

void status_print_folded(FILE *out, const struct changes *changes, size_t max_lines, bool colour)
{
	const struct page page = { out, screen_size(out).columns, colour };
	struct range sections[SECTION_COUNT] = { 0 };

	for (size_t i = 0; i < changes->count; i++) {
		const struct change *change = &changes->items[i];
		struct range *section = &sections[change_risk(change)		   ? SECTION_RISKY
						  : change->kind == CHANGE_DELETED ? SECTION_DELETED
										   : SECTION_REST];

		APPEND(section->items, section->count, change);
	}
	share_lines(sections, SECTION_COUNT, MAX(max_lines, (size_t)SECTION_COUNT));
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		print_range(&page, sections[i]);
		free(sections[i].items);
	}
}
