#include "launcher/options/quote.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/escape.h"
#include "common/scope.h"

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
	static const char letters[] = "ntr\"\\", bytes[] = "\n\t\r\"\\";
	const char *at = *from, *letter = at[0] == '\\' && at[1] ? strchr(letters, at[1]) : NULL;

	if (letter) {
		*from += 2;
		return bytes[letter - letters];
	}
	if (at[0] == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
	    isxdigit((unsigned char)at[3])) {
		*from += 4;
		return (char)strtoul((char[]){ at[2], at[3], '\0' }, NULL, 16);
	}
	return *(*from)++;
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
		if (!*from) {
			error_record(0, "the quote in %s is not closed", written);
			error_hint(
				"After a space, # and ; start a comment. Write \\x23 and \\x3b.");
			return -EINVAL;
		}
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
	AUTO_FREE char *escaped = escape(value);
	char *result = NULL;

	if (strcmp(escaped, value) == 0 && !strpbrk(value, " \"'#;") &&
	    !has_typographic_edge(value))
		return take_pointer(&escaped);

	FILE *out = open_memstream(&result, &(size_t){ 0 });
	if (!out)
		abort();
	fputc('"', out);
	while (*value) {
		size_t length = strcspn(value, "#;");

		escape_to(out, value, length, ESCAPE_QUOTES);
		value += length;
		if (*value)
			fprintf(out, "\\x%02x", *value++);
	}
	fputc('"', out);
	if (fclose(out) != 0)
		abort();
	return result;
}
