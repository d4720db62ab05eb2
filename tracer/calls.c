#include "tracer/calls.h"

#include "common/alloc.h"
#include "common/scope.h"
#include "tracer/fakeroot.h"
#include "tracer/judge.h"
#include "tracer/registers.h"
#include "tracer/tally.h"
#include "tracer/watch.h"

static void finish(struct tracer *tracer, struct task *task, struct ending ending)
{
	/* Before the start, these are the launcher's failed attempts along PATH. */
	if ((task->errands & ERRAND_LOG) && tracer->started) {
		ending.note = task->note;
		record_end(&task->record, &tracer->memory, &task->call, &ending);
		log_line(&tracer->log, task->record.text, task->record.length);
	}
	task_return_slot(task);
	task->errands = 0;
}

static void edit_args(struct tracer *tracer, struct task *task)
{
	const struct call_rules *rules = tracer->config.rules;

	for (size_t i = 0; i < rules->edit_count; i++) {
		const struct arg_edit *edit = &rules->edits[i];

		if (edit->syscall != task->call.syscall)
			continue;
		if (edit->arg >= 0) {
			task->call.args[edit->arg] = edit->value;
			task->note = "rewritten";
			continue;
		}

		AUTO_FREE char *remark = xformat(
			"--set-arg %s:%d did not apply to %s, which does the same job without that "
			"argument. --deny =%s refuses it.",
			edit->named->name, edit->named_arg + 1, edit->syscall->name,
			edit->syscall->name);
		tally_add(&tracer->findings.remarks, remark);
	}
}

/* Changes `task->call` only. The registers follow once the call is known to go ahead. */
static int rewrite(struct tracer *tracer, struct task *task, unsigned stops)
{
	int rc = 0;

	if (stops & STOP_TO_EDIT)
		edit_args(tracer, task);
	if (stops & STOP_TO_REDIRECT)
		rc = redirect_paths(&tracer->redirects, &tracer->memory, task);
	if (task->slot)
		task->note = "redirected";
	return rc;
}

static void observe(struct tracer *tracer, struct task *task, unsigned stops)
{
	if (stops & STOP_TO_LOG) {
		record_begin(&task->record, tracer->config.log_format, &tracer->memory,
			     &task->call);
		task->errands |= ERRAND_LOG;
	}
	if (stops & STOP_FOR_PROGRAM) {
		free(task->program);
		task->program = watch_program(&tracer->memory, &task->call);
	}
	if (stops & STOP_FOR_ADDRESS)
		watch_addresses(&tracer->memory, &task->call, &tracer->findings.addresses);
}

static struct judgement pretend_root(struct tracer *tracer, struct task *task)
{
	struct judgement judgement = { 0 };

	switch (fake_root_enter(&task->credentials, &tracer->memory, &task->call,
				&judgement.result)) {
	case PRETEND_RESULT:
		judgement.skips = true;
		break;
	case PRETEND_SUCCESS:
		task->errands |= ERRAND_FORGIVE;
		break;
	case PRETEND_DEVICE:
		tally_add(&tracer->findings.remarks,
			  "The program made device nodes. Empty files stand in for them.");
		break;
	case PRETEND_NOTHING:
		break;
	}
	return judgement;
}

static int skip(struct tracer *tracer, struct task *task, struct judgement judgement)
{
	int rc = registers_set_number(task->tid, -1);

	if (rc == 0)
		rc = registers_set_result(task->tid, judgement.result);
	if (judgement.note)
		task->note = judgement.note;
	finish(tracer, task,
	       (struct ending){ .how = tracer->findings.killed_at ? CALL_NEVER_RETURNED
								  : CALL_SKIPPED,
				.result = judgement.result });
	return rc;
}

static int go_ahead(struct task *task)
{
	int rc = 0;

	if (task->call.number != task->made.number)
		rc = registers_set_number(task->tid, task->call.number);
	for (int i = 0; rc == 0 && i < MAX_ARGS; i++) {
		if (task->call.args[i] == task->made.args[i])
			continue;
		task->errands |= ERRAND_RESTORE;
		rc = registers_set_arg(task->tid, i, task->call.args[i]);
	}
	return rc;
}

int call_enter(struct tracer *tracer, struct task *task)
{
	unsigned stops = plan_treatment(&tracer->plan, &task->made)->stops;

	task->call = task->made;
	task->note = NULL;
	if (!tracer->started) {
		if (task->call.syscall->family == FAMILY_EXEC)
			observe(tracer, task, stops);
		return 0;
	}

	int error = rewrite(tracer, task, stops);
	if (error == -EAGAIN) {
		task->call = scratch_mapping_call();
		task->errands = ERRAND_REPEAT;
		return go_ahead(task);
	}
	observe(tracer, task, stops);

	struct judgement judgement = error ? (struct judgement){ .skips = true, .result = error }
					   : judge(tracer, &task->call, stops);
	if (!judgement.skips && (stops & STOP_TO_FAKE_ROOT))
		judgement = pretend_root(tracer, task);
	if (judgement.skips)
		return skip(tracer, task, judgement);
	return go_ahead(task);
}

static int restore_args(const struct task *task)
{
	int rc = 0;

	for (int i = 0; rc == 0 && i < MAX_ARGS; i++)
		if (task->call.args[i] != task->made.args[i])
			rc = registers_restore_arg(task->tid, i, task->made.args[i]);
	return rc;
}

/* A signal handler may run before the repetition. That is safe: no state waits for it. */
static int repeat_with_slot(struct task *task, int64_t slot)
{
	if (slot <= 0)
		return registers_set_result(task->tid, -ENOMEM);
	scratch_give(task->scratch, (uint64_t)slot);
	return registers_repeat(task->tid, &task->made);
}

int call_exit(struct tracer *tracer, struct task *task, int64_t result)
{
	int rc = task->errands & ERRAND_RESTORE ? restore_args(task) : 0;

	if (rc == 0 && (task->errands & ERRAND_REPEAT))
		rc = repeat_with_slot(task, result);
	if (rc == 0 && (task->errands & ERRAND_FORGIVE) &&
	    fake_root_forgives(&task->call, result)) {
		result = 0;
		rc = registers_set_result(task->tid, result);
	}
	finish(tracer, task, (struct ending){ .how = CALL_RETURNED, .result = result });
	return rc;
}

void call_executed(struct tracer *tracer, struct task *task)
{
	if (!tracer->started)
		redirects_anchor(&tracer->redirects, tracer->config.rules, task->tid);
	tracer->started = true;
	if (task->program)
		tally_add(&tracer->findings.programs, task->program);
	/* The result is known, and the registers are the new program's: no exit stop is needed. */
	finish(tracer, task, (struct ending){ .how = CALL_RETURNED });
	task_after_exec(task);
}

void call_abandon(struct tracer *tracer, struct task *task)
{
	finish(tracer, task, (struct ending){ .how = CALL_NEVER_RETURNED });
}
