#include "launcher/jail/confine.h"

#include <fcntl.h>
#include <linux/keyctl.h>
#include <sched.h>
#include <sys/capability.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/io.h"
#include "common/mounts.h"
#include "common/scope.h"
#include "common/tree.h"
#include "launcher/jail/channel.h"
#include "launcher/jail/mounting.h"
#include "launcher/jail/process.h"
#include "launcher/jail/shield.h"
#include "launcher/jail/system_dirs.h"
#include "launcher/jail/union_mount.h"

struct builder {
	const struct launch *launch;
	const struct jail_plan *plan;
	struct network_job network;
	int root, terminal;
	struct message ready;
};

static int follow_supervisor(struct builder *builder)
{
	return process_follow_parent(builder->launch->channel);
}

static int begin_network(struct builder *builder)
{
	if (!builder->plan->options.host_network)
		network_begin(&builder->network);
	return 0;
}

static int await_limits(struct builder *builder)
{
	int rc = channel_expect(builder->launch->channel, "the supervisor", MESSAGE_GO,
				&(struct message){ 0 });

	/* Only now are we in the cgroup that is to be the namespace's root. */
	return rc < 0 ? rc : SYS(unshare(CLONE_NEWCGROUP));
}

/* pivot_root refuses a mount that was inherited from another user namespace, but not its copy. */
static int copy_union(struct builder *builder)
{
	builder->root = detached_clone(AT_FDCWD, UNION_STAGE, 0);
	if (builder->root < 0)
		return builder->root;
	return SYS(move_mount(builder->root, "", AT_FDCWD, UNION_STAGE, MOVE_MOUNT_F_EMPTY_PATH));
}

/*
 * The root starts with no permissions, and the kernel drops a reply about its attributes if a
 * change on the host made the server invalidate them meanwhile.
 */
static int reach_union(struct builder *builder)
{
	AUTO_CLOSE int inside = -EACCES;

	for (int attempt = 0; inside == -EACCES && attempt < 3; attempt++)
		inside = open_beneath(builder->root, "", O_PATH);
	return inside < 0 ? inside : 0;
}

static int mount_system(struct builder *builder)
{
	int rc = system_mount_dev(builder->root, caps_for_scratch(&builder->plan->options.limits));

	if (rc == 0)
		rc = system_mount_sys(builder->root);
	return rc < 0 ? rc : system_mount_proc(builder->root);
}

static int mount_grafts(struct builder *builder)
{
	int rc = grafts_mount(builder->plan, &builder->launch->grafts, builder->root);

	return rc < 0 ? rc : mounting_make_read_only(builder->root, "dev");
}

static int join_network(struct builder *builder)
{
	if (builder->plan->options.host_network)
		return 0;
	return network_join(&builder->network, &builder->plan->identity, builder->root,
			    &builder->ready.fds[READY_COUNTERS]);
}

static int forbid_namespaces(struct builder *builder)
{
	return write_file_at(builder->root, "proc/sys/user/max_user_namespaces", "0");
}

static int cover_proc(struct builder *builder)
{
	return system_cover_proc(builder->root);
}

/* The old root ends up on top of the new one, where "." finds it. */
static int enter_root(struct builder *builder)
{
	if (fchdir(builder->root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
	    umount2(".", MNT_DETACH) < 0)
		return negative_errno();
	return 0;
}

static int start_session(struct builder *builder)
{
	const struct terminal_setup *setup = &builder->launch->terminal;

	if (setsid() < 0)
		return negative_errno();
	if (!builder->launch->has_terminal)
		return 0;

	int master = SYS(open("/dev/pts/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC));
	builder->ready.fds[READY_TERMINAL_MASTER] = master;
	if (master < 0)
		return master;
	if (unlockpt(master) < 0 ||
	    (builder->terminal = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0 ||
	    ioctl(builder->terminal, TIOCSCTTY, 0) < 0 ||
	    ioctl(master, TIOCSWINSZ, &setup->size) < 0)
		return negative_errno();
	/* A serial line has modes that a pty lacks, and the C library reports those as an error. */
	(void)tcsetattr(builder->terminal, TCSANOW, &setup->modes);
	return 0;
}

/* The filter refuses the key calls as well, so a host that has none to spare is still safe. */
static int leave_keyring(struct builder *builder)
{
	long rc = SYS(syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL));

	(void)builder;
	return rc >= 0 || rc == -ENOSYS || rc == -EPERM || rc == -EDQUOT ? 0 : (int)rc;
}

/* Empties all five sets, locks uid 0 out of regaining them, and sets no_new_privs. */
static int drop_capabilities(struct builder *builder)
{
	(void)builder;
	return SYS(cap_set_mode(CAP_MODE_NOPRIV));
}

/* Init has the program's uid, but the caller's environment and the host's executable. */
static int hide_self(struct builder *builder)
{
	(void)builder;
	return SYS(prctl(PR_SET_DUMPABLE, 0));
}

static int shield_host(struct builder *builder)
{
	return builder->plan->options.host_network ? shield_abstract_sockets() : 0;
}

static int report_ready(struct builder *builder)
{
	return channel_send(builder->launch->channel, &builder->ready);
}

static const struct step {
	const char *name;
	int (*take)(struct builder *builder);
} steps[] = {
	{ "follow the supervisor", follow_supervisor },
	{ "make the network", begin_network },
	{ "make a cgroup namespace", await_limits },
	{ "mount the union", copy_union },
	{ "enter the base", reach_union },
	/* The kernel mounts a new proc only while the host's is still in the namespace. */
	{ "mount the system's directories", mount_system },
	{ "add the chosen mounts", mount_grafts },
	/* These two write below /proc/sys, which the third makes read-only. */
	{ "join the network", join_network },
	{ "forbid nested namespaces", forbid_namespaces },
	{ "cover /proc", cover_proc },
	{ "enter the new root", enter_root },
	{ "make a session and its terminal", start_session },
	{ "leave the caller's keyring", leave_keyring },
	{ "drop capabilities", drop_capabilities },
	{ "hide init", hide_self },
	{ "shield the host's sockets", shield_host },
	{ "report to the supervisor", report_ready },
};

int confine_init(const struct launch *launch, int *terminal)
{
	/* Static, for the network's thread may outlive a failure here. */
	static struct builder builder;
	mode_t callers_umask = umask(022);

	builder = (struct builder){ launch, launch->plan, .root = -1, .terminal = -1,
				    .ready = { MESSAGE_READY, .fd_count = READY_FD_COUNT } };
	for (size_t i = 0; i < READY_FD_COUNT; i++)
		builder.ready.fds[i] = -1;
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		error_clear();

		int rc = steps[i].take(&builder);
		if (rc < 0)
			return error_message()[0] ? rc : fail(rc, "cannot %s", steps[i].name);
	}
	umask(callers_umask);
	*terminal = builder.terminal;
	return 0;
}
