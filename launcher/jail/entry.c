#include "launcher/jail/entry.h"

#include <sched.h>

#include "common/scope.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/init.h"
#include "launcher/jail/process.h"
#include "launcher/jail/union_mount.h"
#include "launcher/remedies.h"

static int enter_started(const struct identity *identity, const struct serving *serving)
{
	if (setns(serving->user_namespace, CLONE_NEWUSER) < 0 ||
	    setns(serving->mount_namespace, CLONE_NEWNS) < 0)
		return fail(negative_errno(), "cannot enter the started jail's namespaces");
	return identity_assume(identity);
}

/* Runs in a started jail share its union and nothing else, so each gets namespaces below its. */
static pid_t make_init(const struct launch *launch, const struct serving *serving, int channel)
{
	const struct identity *identity = &launch->plan->identity;
	unsigned long flags = CLONE_PARENT | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS;
	int rc = serving->started ? enter_started(identity, serving)
				  : union_mount(identity, channel, serving->mount_channel);
	if (rc < 0)
		return rc;

	pid_t init = process_spawn(serving->started ? flags | CLONE_NEWUSER | CLONE_NEWNS : flags);
	if (init < 0)
		return remedy(NEED_MOUNTS, fail(init, "cannot make the jail's namespaces"));
	if (init == 0) {
		close(channel);
		init_main(launch);
	}
	rc = serving->started ? identity_map_nested(identity, init) : 0;
	return rc < 0 ? rc : init;
}

pid_t entry_spawn_init(const struct launch *launch, struct serving *serving, int our_end,
		       pid_t *helper)
{
	AUTO_CLOSE int channel = -1;
	struct message spawned;

	*helper = serving->started ? process_spawn_with_channel(0, &channel)
				   : union_mount_spawn(&launch->plan->identity, &channel);
	if (*helper < 0)
		return *helper;
	if (*helper == 0) {
		close(our_end);

		pid_t init = make_init(launch, serving, channel);
		_exit(channel_tell(channel, init < 0 ? MESSAGE_FAILED : MESSAGE_SPAWNED, init) < 0);
	}
	close_fd(&serving->mount_channel);

	int rc = channel_expect(channel, "the jail's mounter", MESSAGE_SPAWNED, &spawned);
	return rc < 0 ? rc : spawned.value;
}
