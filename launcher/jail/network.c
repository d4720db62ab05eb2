#include "launcher/jail/network.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "launcher/remedies.h"

static int make_namespace(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };

	if (unshare(CLONE_NEWNET) < 0)
		return negative_errno();

	AUTO_CLOSE int handle = SYS(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
	int rc = handle < 0 ? handle : SYS(ioctl(handle, SIOCSIFFLAGS, &loopback));
	return rc < 0 ? rc : SYS(ioctl(handle, SIOCGSKNS));
}

static void *do_job(void *context)
{
	struct network_job *job = context;

	job->result = make_namespace();
	return NULL;
}

void network_begin(struct network_job *job)
{
	job->threaded = pthread_create(&job->thread, NULL, do_job, job) == 0;
	/* A tight limit on processes may leave no room for a thread. */
	if (!job->threaded)
		do_job(job);
}

/* Natively a capability lets root bind low ports and lets ping work. The jail has none. */
static int stand_in_for_capabilities(const struct identity *identity, int root)
{
	AUTO_FREE char *groups = xformat("%u %u", identity->gid, identity->gid);
	int rc = write_file_at(root, "proc/sys/net/ipv4/ping_group_range", groups);

	if (rc == 0 && identity->uid == 0)
		rc = write_file_at(root, "proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
	return rc;
}

int network_join(struct network_job *job, const struct identity *identity, int root,
		 int counters[NETWORK_COUNTERS])
{
	int rc = job->threaded ? -pthread_join(job->thread, NULL) : 0;
	AUTO_CLOSE int made = rc < 0 ? rc : job->result;

	rc = made < 0 ? made : SYS(setns(made, CLONE_NEWNET));
	if (rc < 0)
		return remedy(NEED_MOUNTS, fail(rc, "cannot make a network namespace"));
	rc = stand_in_for_capabilities(identity, root);
	if (rc < 0)
		return fail(rc, "cannot set up the jail's loopback network");
	traffic_open(root, counters);
	return 0;
}
