#include "launcher/jail/server_process.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/mounts.h"
#include "common/scope.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/keeper.h"
#include "launcher/jail/mounting.h"
#include "launcher/jail/process.h"
#include "launcher/jail/server_confine.h"
#include "launcher/limits/caps.h"
#include "launcher/remedies.h"
#include "unionfuse/server.h"

struct layers {
	/* The topmost first. */
	int *lowers;
	size_t lower_count;
	int upper;
};

/* Signals from the terminal are the supervisor's to handle, and a kept server outlives it. */
static int leave_caller(const struct server_orders *orders)
{
	const struct jail_plan *plan = orders->plan;
	const int kept[] = { orders->parent,
			     orders->mounter,
			     orders->listener,
			     orders->claim,
			     orders->ledger_fd,
			     notices_fd(orders->notices),
			     jail_plan_stores_changes(plan) ? plan->store->upper_fd : -1 };
	bool to_keep = orders->listener >= 0;
	sigset_t all;

	umask(0);
	sigfillset(&all);
	if (to_keep)
		sigdelset(&all, SIGTERM);
	if (sigprocmask(SIG_SETMASK, &all, NULL) < 0 || chdir("/") < 0)
		return negative_errno();

	int rc = process_keep_only(kept, ARRAY_SIZE(kept));
	if (rc == 0)
		rc = process_leave_streams();
	if (rc == 0)
		rc = to_keep ? SYS(setsid()) : process_follow_parent(orders->parent);
	return rc < 0 ? rc : 0;
}

/*
 * Without the host's capabilities, mounts can be copied and made only in namespaces of our own. A
 * restricted root's server is born in them, since only its parent can map more than one id.
 */
static int gain_mounting(const struct server_orders *orders)
{
	struct identity own = orders->plan->identity;

	if (own.restricted)
		return channel_expect(orders->parent, "unionjail", MESSAGE_GO,
				      &(struct message){ 0 });
	if (own.shifted)
		return 0;
	if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
		return remedy(NEED_USER_NAMESPACE,
			      fail(negative_errno(), "cannot make a user namespace"));
	own.uid = own.host_uid;
	own.gid = own.host_gid;
	return identity_map(&own, 0);
}

static int add_mount_points(int skeleton, const struct strings *paths, bool like_hosts)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < paths->count; i++) {
		struct stat host;
		bool is_file =
			like_hosts && stat(paths->items[i], &host) == 0 && !S_ISDIR(host.st_mode);

		rc = mounting_make_point(skeleton, paths->items[i], !is_file);
	}
	return rc;
}

/* A bottom layer that has every mount point, so that one which the base lacks is no change. */
static int make_skeleton(const struct jail_plan *plan)
{
	static const char *const system_dirs[] = { "dev", "proc", "sys" };
	AUTO_CLOSE int skeleton = detached_tmpfs(0, 0);
	int rc = skeleton < 0 ? skeleton : 0;

	for (size_t i = 0; rc == 0 && i < ARRAY_SIZE(system_dirs); i++)
		rc = mounting_make_point(skeleton, system_dirs[i], true);
	if (rc == 0)
		rc = add_mount_points(skeleton, &plan->options.binds, true);
	if (rc == 0)
		rc = add_mount_points(skeleton, &plan->options.tmpfs, false);
	if (rc == 0 && jail_plan_borrows_resolver(plan))
		rc = mounting_make_point(skeleton, RESOLVER_FILE, false);
	return rc < 0 ? fail(rc, "cannot make the jail's mount points") : take_fd(&skeleton);
}

static int open_layers(const struct jail_plan *plan, struct layers *layers)
{
	struct tmpfs_caps caps = caps_for_upper(&plan->options.limits);

	layers->upper = jail_plan_stores_changes(plan) ? plan->store->upper_fd
						       : detached_tmpfs(caps.bytes, caps.inodes);
	if (layers->upper < 0)
		return remedy(NEED_MOUNTS, fail(layers->upper, "cannot make the upper layer"));

	for (size_t i = view_layer_count(&plan->view); i-- > 0;) {
		const char *path = view_layer(&plan->view, i);
		int base = detached_clone(AT_FDCWD, path,
					  MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);

		if (base == -EPERM)
			return remedy(NEED_MOUNTS, fail(base, "cannot mount the base %s", path));
		if (base < 0)
			return fail(base, "cannot open the base %s", path);
		APPEND(layers->lowers, layers->lower_count, base);
	}
	if (plan->options.bases.count == 0 && plan->options.tmpfs.count == 0)
		return 0;

	int skeleton = make_skeleton(plan);
	APPEND(layers->lowers, layers->lower_count, skeleton);
	return skeleton < 0 ? skeleton : 0;
}

static int open_union(const struct server_orders *orders, const struct layers *layers,
		      struct unionfs **fs)
{
	const struct jail_plan *plan = orders->plan;
	const struct union_config config = {
		.lower_fds = layers->lowers,
		.lower_count = layers->lower_count,
		.scaffold_count = layers->lower_count - view_layer_count(&plan->view),
		.upper_fd = layers->upper,
		.ledger_fd = orders->ledger_fd,
		.upper_limit = jail_plan_stores_changes(plan) ? orders->upper_bytes : 0,
		.image_layers = plan->view.image_layers,
		.one_owner = plan->view.one_owner,
		.uid = plan->identity.uid,
		.gid = plan->identity.gid,
		.closed_is_empty = plan->options.root,
		.long_lived = orders->listener >= 0,
		.rules = plan->view.rules,
		.rule_count = plan->view.rule_count,
		.own_files_only = plan->view.own_files_only,
		.notice = notices_record,
		.notice_context = orders->notices,
		.report_use = plan->options.learn_file != NULL,
	};

	return union_open(&config, fs);
}

static int start_server(const struct server_orders *orders, struct unionfs *fs,
			struct server **server)
{
	struct message mounted;
	int rc = channel_expect(orders->mounter, "the jail's mounter", MESSAGE_GO, &mounted);

	if (rc < 0)
		return rc;
	return server_start(fs,
			    &(struct server_config){ .fuse_fd = mounted.fds[0],
						     .superuser = orders->plan->identity.uid == 0 },
			    server);
}

static int serve(const struct server_orders *orders)
{
	struct layers layers = { 0 };
	struct unionfs *fs = NULL;
	struct server *server = NULL;
	int rc = leave_caller(orders);

	if (rc < 0)
		return fail(rc, "cannot start the union's server");
	rc = gain_mounting(orders);
	if (rc == 0)
		rc = open_layers(orders->plan, &layers);
	/* Before anything that a jailed program wrote is read, and before there are threads. */
	if (rc == 0) {
		server_prepare_process();
		rc = server_confine();
	}
	if (rc == 0)
		rc = open_union(orders, &layers, &fs);
	if (rc == 0)
		rc = start_server(orders, fs, &server);
	if (rc == 0)
		rc = channel_pass(orders->parent, MESSAGE_READY, layers.upper);
	if (rc < 0)
		return rc;
	if (orders->listener >= 0)
		return keeper_serve(orders, fs, server_ended_fd(server), layers.upper);

	rc = server_finish(server);
	if (rc < 0)
		return rc;
	/* The mount ends with every run. To exit now would pass for a crash, so we await the kill.
	 */
	return channel_receive(orders->parent, "the supervisor", &(struct message){ 0 });
}

void server_process_main(const struct server_orders *orders)
{
	int rc = serve(orders);

	if (rc < 0)
		channel_fail(orders->parent, rc);
	_exit(rc < 0);
}
