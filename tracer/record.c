#include "tracer/record.h"

#include <inttypes.h>
#include <stdio_ext.h>
#include <string.h>

#include "common/alloc.h"
#include "common/scope.h"
#include "tracer/decode.h"

/* The kernel's own errnos for a call that a signal interrupted. Programs never see them. */
static const char *restart_name(int64_t result)
{
	switch (-result) {
	case 512:
		return "ERESTARTSYS";
	case 513:
		return "ERESTARTNOINTR";
	case 514:
		return "ERESTARTNOHAND";
	case 516:
		return "ERESTART_RESTARTBLOCK";
	default:
		return NULL;
	}
}

static const char *error_name(int64_t result)
{
	const char *name = restart_name(result);

	if (!name)
		name = strerrorname_np((int)-result);
	return name ? name : "EUNKNOWN";
}

static void begin_text(struct record *record, const char *name)
{
	fprintf(record->emitter.out, "[pid %d] %s(", record->ids.tid, name);
}

static void begin_json(struct record *record, const char *name)
{
	fprintf(record->emitter.out, "{\"pid\":%d,\"tid\":%d,\"call\":\"%s\",\"args\":[",
		record->ids.pid, record->ids.tid, name);
}

static void end_text(FILE *out, const struct call *call, const struct ending *ending)
{
	int64_t result = ending->result;

	if (ending->how == CALL_NEVER_RETURNED)
		fputs(") = ?", out);
	else if (is_failure(result) && restart_name(result))
		fprintf(out, ") = ? %s (Interrupted by a signal)", error_name(result));
	else if (is_failure(result))
		fprintf(out, ") = -1 %s (%s)", error_name(result), strerror((int)-result));
	else if (call->syscall->traits & RETURNS_ADDRESS)
		fprintf(out, ") = %#" PRIx64, (uint64_t)result);
	else if (call->syscall->traits & RETURNS_MODE)
		fprintf(out, ") = %#03" PRIo64, (uint64_t)result);
	else
		fprintf(out, ") = %" PRId64, result);
	if (ending->note)
		fprintf(out, " [%s]", ending->note);
}

static void end_json(FILE *out, const struct ending *ending)
{
	int64_t result = ending->result;

	if (ending->how == CALL_NEVER_RETURNED)
		fputs("],\"result\":null", out);
	else if (is_failure(result))
		fprintf(out, "],\"result\":%s,\"error\":\"%s\"",
			restart_name(result) ? "null" : "-1", error_name(result));
	else
		fprintf(out, "],\"result\":%" PRId64, result);
	if (ending->note)
		fprintf(out, ",\"rule\":\"%s\"", ending->note);
	putc('}', out);
}

/* A stream in memory fails only for want of memory, which common/alloc.h treats the same way. */
static void must(bool succeeded)
{
	if (!succeeded)
		abort();
}

void record_begin(struct record *record, enum log_format format, struct memory *memory,
		  const struct call *call)
{
	struct emitter *emitter = &record->emitter;
	char name[sizeof(call->syscall->name)];

	if (!emitter->out) {
		record->ids = proc_task_ids(memory->tid);
		emitter->out = memory_stream(&record->text, &record->length);
		__fsetlocking(emitter->out, FSETLOCKING_BYCALLER);
	}
	must(fseeko(emitter->out, 0, SEEK_SET) == 0);
	emitter->json = format == LOG_JSON;
	emitter->comma_due = false;

	memcpy(name, call->syscall->name, sizeof(name));
	if (call->syscall == UNKNOWN_SYSCALL)
		snprintf(name, sizeof(name), "syscall_%d", call->number);
	(emitter->json ? begin_json : begin_text)(record, name);
	record->args_done = decode_inputs(
		&(struct decoder){ .emitter = emitter, .memory = memory, .call = call });
}

void record_end(struct record *record, struct memory *memory, const struct call *call,
		const struct ending *ending)
{
	struct emitter *emitter = &record->emitter;
	bool filled = ending->how == CALL_RETURNED && !is_failure(ending->result);

	decode_rest(&(struct decoder){ emitter, memory, call, filled, ending->result },
		    record->args_done);
	if (emitter->json)
		end_json(emitter->out, ending);
	else
		end_text(emitter->out, call, ending);
	must(fflush(emitter->out) == 0);
}

void record_release(struct record *record)
{
	close_stream(&record->emitter.out);
	free(record->text);
}

char *record_describe(struct memory *memory, const struct call *call)
{
	AUTO(record_release) struct record record = { 0 };

	record_begin(&record, LOG_TEXT, memory, call);
	decode_rest(&(struct decoder){ .emitter = &record.emitter, .memory = memory, .call = call },
		    record.args_done);
	must(putc(')', record.emitter.out) != EOF && fflush(record.emitter.out) == 0);
	return xstrndup(record.text, record.length);
}
