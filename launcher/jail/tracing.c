#include "launcher/jail/tracing.h"

#include <fcntl.h>

#include "common/scope.h"
#include "launcher/jail/channel.h"
#include "launcher/remedies.h"

int tracing_prepare(const struct jail_plan *plan, struct tracing *tracing)
{
	const struct options *options = &plan->options;

	*tracing = (struct tracing){ .asker = { .tty = -1, .withdrawn = -1 },
				     .identity = &plan->identity,
				     .log_fd = -1,
				     .gate = -1 };
	if (options->log_file) {
		tracing->log_fd =
			SYS(open(options->log_file,
				 O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, 0666));
		if (tracing->log_fd < 0)
			return fail(tracing->log_fd, "cannot write the log %s", options->log_file);
	}

	const struct tracer_config config = {
		.rules = options->call_rules,
		.log_fd = options->log_file ? tracing->log_fd : STDERR_FILENO,
		.log_format = options->log_format,
		.watch = options->watch,
		.count_refusals = options->report_file != NULL,
		.learn = options->learn_file != NULL,
		.fake_root = options->root,
		.ask = asker_ask,
		.ask_context = &tracing->asker,
	};
	int rc = tracer_new(&config, &tracing->tracer);
	return rc == 0 && tracer_asks(tracing->tracer) ? asker_open(&tracing->asker) : rc;
}

static int attach(struct tracing *tracing)
{
	AUTO_CLOSE int gate = take_fd(&tracing->gate);
	int rc = tracer_attach(tracing->tracer, tracing->program);

	if (rc < 0)
		return remedy(NEED_PTRACE, rc);
	/* Reading the program's memory may fault pages in from the union, which refuses strangers.
	 */
	rc = identity_assume_for_files(tracing->identity);
	/* A process that was killed meanwhile is reported like any other. */
	if (rc == 0)
		(void)channel_tell(gate, MESSAGE_GO, 0);
	return rc;
}

/* When this thread ends, the kernel kills whatever it still traces. */
static void *trace(void *context)
{
	struct tracing *tracing = context;

	tracing->result = attach(tracing) ?: tracer_run(tracing->tracer);
	error_save(&tracing->error);
	return NULL;
}

int tracing_start(struct tracing *tracing, pid_t program, int gate)
{
	tracing->program = program;
	tracing->gate = gate;

	int rc = -pthread_create(&tracing->thread, NULL, trace, tracing);
	tracing->started = rc == 0;
	return rc < 0 ? fail(rc, "cannot start the tracer") : 0;
}

int tracing_finish(struct tracing *tracing)
{
	if (tracing->started)
		pthread_join(tracing->thread, NULL);
	if (tracing->result < 0)
		error_restore(&tracing->error);
	return tracing->result;
}

void tracing_release(struct tracing *tracing)
{
	if (tracing->tracer)
		tracer_free(tracing->tracer);
	asker_release(&tracing->asker);
	close_fd(&tracing->log_fd);
	close_fd(&tracing->gate);
}
