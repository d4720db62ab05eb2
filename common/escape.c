#include "common/escape.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "common/alloc.h"
#include "common/scope.h"

enum {
	ESCAPE_APOSTROPHES = 8,
	LONGEST_ESCAPE = 4
};

static const char named[] = "\n\t\r\\\"'", letters[] = "ntr\\\"'";

static bool is_harmless(uint32_t point)
{
	static const uint32_t unsafe[][2] = {
		{ 0x0080, 0x009f }, /* C1 controls */
		{ 0x061c, 0x061c }, /* Arabic letter mark */
		{ 0x200e, 0x200f }, /* direction marks */
		{ 0x2028, 0x202e }, /* line separators, embeddings, overrides */
		{ 0x2066, 0x2069 }, /* isolates */
	};

	for (size_t i = 0; i < ARRAY_SIZE(unsafe); i++)
		if (point >= unsafe[i][0] && point <= unsafe[i][1])
			return false;
	return true;
}

/* The length of the UTF-8 sequence, or 0. Not mbrtowc: safety must not depend on the locale. */
static size_t decode_sequence(const unsigned char *at, size_t left, uint32_t *point)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;

	*point = at[0] & (0x7fU >> length);
	if (at[0] < 0xc2 || at[0] > 0xf4 || length > left)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		*point = *point << 6 | (at[i] & 0x3fU);
	}

	bool surrogate = *point >= 0xd800 && *point <= 0xdfff;
	return *point >= least[length] && *point <= 0x10ffff && !surrogate ? length : 0;
}

static size_t harmless_sequence(const unsigned char *at, size_t left)
{
	uint32_t point;
	size_t length = decode_sequence(at, left, &point);

	return is_harmless(point) ? length : 0;
}

/* How many bytes from `at` on can be printed as they are. */
static size_t plain_prefix(const unsigned char *at, size_t left, unsigned flags)
{
	size_t done = 0;

	while (done < left) {
		unsigned char byte = at[done];
		size_t step;

		if (byte >= 0x80)
			step = harmless_sequence(at + done, left - done);
		else if (byte == '\\' || byte == '\t' || byte == '\n')
			step = (flags & ESCAPE_KEEP_LAYOUT) != 0;
		else if (byte == '"' || byte == '\'')
			step = !(flags &
				 (byte == '"' ? ESCAPE_QUOTES | ESCAPE_JSON : ESCAPE_APOSTROPHES));
		else
			step = byte >= ' ' && byte != 0x7f;
		if (step == 0)
			break;
		done += step;
	}
	return done;
}

static size_t spell(unsigned char byte, char out[LONGEST_ESCAPE])
{
	static const char digits[] = "0123456789abcdef";
	const char *match = byte ? strchr(named, byte) : NULL;

	out[0] = '\\';
	if (match) {
		out[1] = letters[match - named];
		return 2;
	}
	out[1] = 'x';
	out[2] = digits[byte >> 4];
	out[3] = digits[byte & 0xf];
	return 4;
}

/* Returns how many bytes it has dealt with. */
static size_t spell_json(FILE *out, const unsigned char *at, size_t left)
{
	uint32_t point = at[0];
	size_t length = point < 0x80 ? 1 : decode_sequence(at, left, &point);
	char spelled[LONGEST_ESCAPE];

	if (length == 0)
		fprintf(out, "\\\\x%02x", at[0]);
	else if (spell(at[0], spelled) == 2)
		fwrite_unlocked(spelled, 1, 2, out);
	else
		fprintf(out, "\\u%04x", point);
	return length ? length : 1;
}

void escape_to(FILE *out, const void *bytes, size_t length, unsigned flags)
{
	const unsigned char *at = bytes, *end = at + length;

	while (at < end) {
		size_t plain = plain_prefix(at, (size_t)(end - at), flags);
		char spelled[LONGEST_ESCAPE];

		fwrite_unlocked(at, 1, plain, out);
		at += plain;
		if (at < end && (flags & ESCAPE_JSON))
			at += spell_json(out, at, (size_t)(end - at));
		else if (at < end)
			fwrite_unlocked(spelled, 1, spell(*at++, spelled), out);
	}
}

char *escape_with(const char *text, unsigned flags)
{
	size_t length = strlen(text);
	char *result = NULL;

	if (plain_prefix((const unsigned char *)text, length, flags) == length)
		return xstrdup(text);

	FILE *out = memory_stream(&result, &(size_t){ 0 });
	escape_to(out, text, length, flags);
	memory_stream_close(out);
	return result;
}

char *escape(const char *text)
{
	return escape_with(text, 0);
}

char *escape_shell_word(const char *text)
{
	static const char bare[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				   "0123456789_-+=.,:/@%";

	if (text[0] && text[strspn(text, bare)] == '\0')
		return xstrdup(text);

	AUTO_FREE char *inner = escape_with(text, ESCAPE_APOSTROPHES);
	return xformat("%s'%s'", strcmp(inner, text) ? "$" : "", inner);
}

size_t unescape_one(const char *at, char *byte)
{
	const char *letter = at[0] == '\\' && at[1] ? strchr(letters, at[1]) : NULL;

	if (letter && *letter != '\'') {
		*byte = named[letter - letters];
		return 2;
	}
	if (at[0] == '\\' && at[1] == 'x' && isxdigit((uint8_t)at[2]) && isxdigit((uint8_t)at[3])) {
		*byte = (char)strtoul((char[]){ at[2], at[3], '\0' }, NULL, 16);
		return 4;
	}
	*byte = at[0];
	return 1;
}
