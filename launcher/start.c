/* `unionjail start`: mount a stored jail's union, and leave its server running. */
#include <fcntl.h>

#include "common/error.h"
#include "common/scope.h"
#include "launcher/commands.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/grafts.h"
#include "launcher/jail/process.h"
#include "launcher/jail/serving.h"
#include "launcher/jail/started.h"
#include "launcher/jail/streams.h"
#include "launcher/jail/union_mount.h"
#include "launcher/review/changes.h"

static int check_stopped(const struct store *store)
{
	int rc = started_query(store->dir_fd, NULL);

	if (rc < 0)
		return rc == -ESRCH ? 0 : rc;
	error_record(0, "the jail '%s' is started already", store->name);
	error_hint("To start it anew, first run `unionjail stop %s`.", store->name);
	return -EALREADY;
}

static int check_unchanged(const struct store *store)
{
	const struct jail_files stored = { &store->view, store->upper_fd, store->ledger_fd };
	AUTO(changes_release) struct changes *changes = NULL;
	int rc = changes_list(&stored, &changes);

	if (rc < 0 || changes->count == 0)
		return rc;
	error_record(0, "the jail '%s' has stored changes, which --in-memory would leave out",
		     store->name);
	error_hint("Commit or reset them first, or use another name.");
	return -ENOTEMPTY;
}

/* Each run makes these mounts, but a mistake in them is best told now. */
static int check_grafts(const struct jail_plan *plan)
{
	AUTO(grafts_release) struct grafts grafts;

	return grafts_prepare(plan, &grafts);
}

/* In the mounter. The namespaces outlive it for as long as their descriptors are open. */
static int mount_and_hand_over(const struct identity *identity, int channel, int server)
{
	int rc = union_mount(identity, channel, server);
	if (rc < 0)
		return rc;

	AUTO_CLOSE int user = open("/proc/self/ns/user", O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	if (user < 0 || mounts < 0)
		return fail(negative_errno(), "cannot hold the jail's namespaces");
	return channel_send(
		channel, &(struct message){ MESSAGE_GO, .fds = { user, mounts }, .fd_count = 2 });
}

static int mount_for_keeps(const struct identity *identity, struct serving *serving)
{
	AUTO_CLOSE int channel = -1;
	AUTO(message_release) struct message namespaces = { 0 };
	AUTO(process_end) pid_t mounter = union_mount_spawn(identity, &channel);

	if (mounter < 0)
		return mounter;
	if (mounter == 0) {
		int rc = mount_and_hand_over(identity, channel, serving->mount_channel);

		if (rc < 0)
			channel_fail(channel, rc);
		_exit(rc < 0);
	}

	int rc = channel_expect(channel, "the jail's mounter", MESSAGE_GO, &namespaces);
	if (rc == 0)
		rc = serving_hear(serving);
	if (rc < 0)
		return rc;
	/* A server that has failed since says why. */
	(void)channel_send(serving->channel, &namespaces);
	return channel_expect(serving->channel, "the union's server", MESSAGE_READY,
			      &(struct message){ 0 });
}

int command_start(int argc, char **argv)
{
	int rc = streams_reserve();
	if (rc < 0)
		return rc;

	AUTO(jail_plan_release) struct jail_plan plan;
	rc = jail_plan_make(OPTIONS_FOR_START, argc, argv, &plan);
	if (rc != 0)
		return rc < 0 ? rc : 0;

	AUTO(serving_release) struct serving serving = SERVING_NONE;
	rc = check_stopped(plan.store);
	if (rc == 0 && plan.options.in_memory)
		rc = check_unchanged(plan.store);
	if (rc == 0)
		rc = check_grafts(&plan);
	if (rc == 0)
		rc = serving_launch(&plan, &serving);
	if (rc == 0)
		rc = mount_for_keeps(&plan.identity, &serving);
	/* The server is no longer ours to end. */
	if (rc == 0)
		serving.pid = 0;
	return rc;
}
