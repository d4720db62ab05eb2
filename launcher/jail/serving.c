#include "launcher/jail/serving.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>

#include "common/error.h"
#include "common/scope.h"
#include "launcher/jail/control.h"
#include "launcher/jail/keeper.h"
#include "launcher/jail/process.h"
#include "launcher/jail/server_process.h"
#include "launcher/jail/shape.h"
#include "launcher/limits/caps.h"

static int prepare_in_memory(const struct jail_plan *plan, struct serving *serving)
{
	serving->upper_bytes = caps_for_upper(&plan->options.limits).bytes;
	serving->ledger_fd = memfd_create("ledger", MFD_CLOEXEC);
	if (serving->ledger_fd < 0 || fcntl(serving->ledger_fd, F_SETFL, O_APPEND) < 0)
		return fail(negative_errno(), "cannot make the ledger");
	return 0;
}

static int prepare_stored(const struct jail_plan *plan, struct serving *serving)
{
	serving->ledger_fd = fcntl(plan->store->ledger_fd, F_DUPFD_CLOEXEC, 0);
	if (serving->ledger_fd < 0)
		return fail(negative_errno(), "cannot open the ledger");
	return caps_for_stored_upper(&plan->options.limits, plan->store->upper_fd,
				     &serving->upper_bytes);
}

static int prepare(struct jail_plan *plan, struct serving *serving)
{
	int rc = jail_plan_stores_changes(plan) ? prepare_stored(plan, serving)
						: prepare_in_memory(plan, serving);

	if (rc == 0 && plan->store)
		rc = store_set_rules(plan->store, plan->rules.items, plan->rules.count,
				     plan->options.own_files_only);
	return rc < 0 ? rc : notices_new(plan->options.learn_file != NULL, &serving->notices);
}

int serving_launch(struct jail_plan *plan, struct serving *serving)
{
	AUTO_CLOSE int claim = -1, listener = -1, mounter = -1;

	if (plan->store && (claim = store_claim(plan->store)) < 0)
		return claim;

	int rc = prepare(plan, serving);
	if (rc == 0)
		rc = channel_pair(&serving->mount_channel, &mounter);
	if (rc < 0)
		return rc;
	if (plan->command == OPTIONS_FOR_START &&
	    (listener = keeper_listen(plan, serving->upper_bytes)) < 0)
		return listener;

	serving->pid = process_spawn_with_channel(
		plan->identity.restricted ? CLONE_NEWUSER | CLONE_NEWNS : 0, &serving->channel);
	if (serving->pid == 0)
		server_process_main(&(struct server_orders){ .plan = plan,
							     .parent = serving->channel,
							     .mounter = mounter,
							     .listener = listener,
							     .claim = claim,
							     .ledger_fd = serving->ledger_fd,
							     .upper_bytes = serving->upper_bytes,
							     .notices = serving->notices });
	if (serving->pid < 0 || !plan->identity.restricted)
		return serving->pid < 0 ? serving->pid : 0;
	rc = identity_map_unchanged(serving->pid);
	/* A server that has failed already says why. */
	if (rc == 0)
		(void)channel_tell(serving->channel, MESSAGE_GO, 0);
	return rc;
}

int serving_join(struct jail_plan *plan, struct serving *serving)
{
	AUTO(message_release) struct message greeting = { 0 };

	serving->channel = plan->store ? control_connect(plan->store->dir_fd, &greeting) : -ESRCH;
	if (serving->channel < 0)
		return serving->channel;
	serving->started = true;
	serving->upper_fd = take_fd(&greeting.fds[CONTROL_UPPER]);
	serving->ledger_fd = take_fd(&greeting.fds[CONTROL_LEDGER]);
	serving->user_namespace = take_fd(&greeting.fds[CONTROL_USER_NAMESPACE]);
	serving->mount_namespace = take_fd(&greeting.fds[CONTROL_MOUNT_NAMESPACE]);

	int rc = notices_open(take_fd(&greeting.fds[CONTROL_NOTICES]), &serving->notices);
	return rc < 0 ? rc : shape_adopt(plan, &serving->upper_bytes);
}

int serving_hear(struct serving *serving)
{
	AUTO(message_release) struct message ready;
	int rc = channel_expect(serving->channel, "the union's server", MESSAGE_READY, &ready);

	if (rc == -EPIPE && serving->started)
		return refuse(rc, "the jail was stopped while the program ran");
	if (rc == 0)
		serving->upper_fd = take_fd(&ready.fds[0]);
	return rc;
}

void serving_release(struct serving *serving)
{
	process_end(&serving->pid);
	close_fd(&serving->channel);
	close_fd(&serving->mount_channel);
	close_fd(&serving->user_namespace);
	close_fd(&serving->mount_namespace);
	close_fd(&serving->upper_fd);
	close_fd(&serving->ledger_fd);
	if (serving->notices)
		notices_free(serving->notices);
}
