#include "tracer/emit.h"

#include <inttypes.h>
#include <stdarg.h>

#include "common/escape.h"

static void begin_value(struct emitter *emitter)
{
	if (emitter->comma_due)
		fputs_unlocked(emitter->json ? "," : ", ", emitter->out);
	emitter->comma_due = true;
}

static void json_quote(const struct emitter *emitter)
{
	if (emitter->json)
		putc_unlocked('"', emitter->out);
}

void emit_number(struct emitter *emitter, int64_t number)
{
	begin_value(emitter);
	fprintf(emitter->out, "%" PRId64, number);
}

void emit_word(struct emitter *emitter, const char *format, ...)
{
	va_list args;

	begin_value(emitter);
	json_quote(emitter);
	va_start(args, format);
	vfprintf(emitter->out, format, args);
	va_end(args);
	json_quote(emitter);
}

void emit_pointer(struct emitter *emitter, uint64_t address)
{
	if (address) {
		emit_word(emitter, "%#" PRIx64, address);
		return;
	}
	begin_value(emitter);
	fputs_unlocked(emitter->json ? "null" : "NULL", emitter->out);
}

void emit_string(struct emitter *emitter, const void *bytes, size_t length, bool cut)
{
	begin_value(emitter);
	putc_unlocked('"', emitter->out);
	escape_to(emitter->out, bytes, length, emitter->json ? ESCAPE_JSON : ESCAPE_QUOTES);
	fputs_unlocked(!cut ? "\"" : emitter->json ? "...\"" : "\"...", emitter->out);
}

void emit_open(struct emitter *emitter, char bracket)
{
	begin_value(emitter);
	putc_unlocked(bracket, emitter->out);
	emitter->comma_due = false;
}

void emit_close(struct emitter *emitter, char bracket)
{
	putc_unlocked(bracket, emitter->out);
	emitter->comma_due = true;
}

void emit_key(struct emitter *emitter, const char *key)
{
	begin_value(emitter);
	json_quote(emitter);
	fputs_unlocked(key, emitter->out);
	fputs_unlocked(emitter->json ? "\":" : "=", emitter->out);
	emitter->comma_due = false;
}
