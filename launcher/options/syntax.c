#include "launcher/options/syntax.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/escape.h"
#include "common/scope.h"
#include "common/strings.h"

/* Word processors and web pages bring these in. In a path they would make a rule miss. */
static bool has_typographic_edge(const char *value)
{
	static const char *const marks[] = {
		"\u00a0", "\u200b", "\ufeff", "\u2018", "\u2019", "\u201c", "\u201d",
	};
	size_t length = strlen(value);

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		size_t size = strlen(marks[i]);

		if (length >= size && (memcmp(value, marks[i], size) == 0 ||
				       memcmp(value + length - size, marks[i], size) == 0))
			return true;
	}
	return false;
}

/* Reads one byte's spelling between double quotes, and moves past it. */
static char unescape(const char **from)
{
	char byte;

	*from += unescape_one(*from, &byte);
	return byte;
}

#define SPACES " \t\v\f"

/* The text from `start` up to `end`, less the spaces around it. */
static char *trim_to(char *start, char *end)
{
	*end = '\0';
	return trim(start);
}

static char *find_comment(const char *line, char *from)
{
	while (*from &&
	       !(strchr("#;", *from) && (from == line || isspace((unsigned char)from[-1]))))
		from++;
	return from;
}

static char *skip_quoted(char *value)
{
	const char quote = value[0], *at = value + 1;

	if (quote != '"' && quote != '\'')
		return value;
	while (*at && *at != quote) {
		if (quote == '"')
			unescape(&at);
		else
			at++;
	}
	return value + (at - value);
}

struct setting policy_split(char *line)
{
	char *comment = find_comment(line, line), *mark = line + strcspn(line, "=:");

	if (mark >= comment)
		return (struct setting){ trim_to(line, comment), NULL };

	char *value = mark + 1 + strspn(mark + 1, SPACES);
	value = trim_to(value, find_comment(line, skip_quoted(value)));
	return (struct setting){ trim_to(line, mark), value };
}

int policy_unquote(const char *written, char **value)
{
	AUTO_FREE char *text = xstrdup(written);
	const char quote = written[0], *from = written + 1;
	size_t length = 0;

	if (has_typographic_edge(written)) {
		error_record(0, "'%s' starts or ends with a curly quote or an odd space", written);
		error_hint("Remove it, or put the value between straight double quotes.");
		return -EINVAL;
	}
	if (quote == '"' || quote == '\'') {
		while (*from && *from != quote)
			text[length++] = (char)(quote == '"' ? unescape(&from) : *from++);
		text[length] = '\0';
		if (!*from)
			return refuse(-EINVAL, "the quote in %s is not closed", written);
		if (from[1]) {
			error_record(0, "there is more behind the closing quote in %s", written);
			error_hint("Give each value a line of its own.");
			return -EINVAL;
		}
		if (strlen(text) != length)
			return refuse(-EINVAL, "a value cannot hold a NUL byte");
	}
	*value = take_pointer(&text);
	return 0;
}

char *policy_quote(const char *value)
{
	AUTO_FREE char *escaped = escape_with(value, ESCAPE_QUOTES);
	bool bare = strcmp(escaped, value) == 0 && !strpbrk(value, " '#;") &&
		    !has_typographic_edge(value);

	return bare ? take_pointer(&escaped) : xformat("\"%s\"", escaped);
}
