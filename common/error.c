#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/alloc.h"
#include "common/escape.h"
#include "common/scope.h"

static _Thread_local struct error_text record;

void error_record(int cause, const char *format, ...)
{
	/* Short enough that the cause always fits behind it. */
	char text[ERROR_LINE_SIZE - 128];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	snprintf(record.message, sizeof(record.message), "%s%s%.100s", text, cause ? ": " : "",
		 cause ? strerror(cause) : "");
	record.hint_count = 0;
}

void error_hint(const char *format, ...)
{
	va_list args;

	if (record.hint_count == ERROR_MAX_HINTS)
		return;
	va_start(args, format);
	vsnprintf(record.hints[record.hint_count++], sizeof(record.hints[0]), format, args);
	va_end(args);
}

void error_prefix(const char *format, ...)
{
	char context[ERROR_LINE_SIZE / 2];
	va_list args;

	va_start(args, format);
	vsnprintf(context, sizeof(context), format, args);
	va_end(args);

	AUTO_FREE char *whole = xformat("%s: %s", context, record.message);
	snprintf(record.message, sizeof(record.message), "%s", whole);
}

const char *error_message(void)
{
	return record.message;
}

void error_clear(void)
{
	record.message[0] = '\0';
	record.hint_count = 0;
}

void error_save(struct error_text *text)
{
	*text = record;
}

void error_restore(const struct error_text *text)
{
	record = *text;
}

void error_print(const char *program, int rc)
{
	AUTO_FREE char *message = escape(record.message[0] ? record.message : strerror(-rc));

	fprintf(stderr, "%s: %s\n", program, message);
	for (size_t i = 0; i < record.hint_count; i++) {
		AUTO_FREE char *hint = escape(record.hints[i]);

		fprintf(stderr, "  %s\n", hint);
	}
	error_clear();
}
