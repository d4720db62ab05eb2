#include "launcher/jail/network.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/jail/bpf.h"
#include "launcher/jail/plan.h"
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
	counters[0] = openat(root, "proc/self/net/snmp", O_RDONLY | O_CLOEXEC);
	counters[1] = openat(root, "proc/self/net/snmp6", O_RDONLY | O_CLOEXEC);
	return 0;
}

static char *contents_of(int fd)
{
	char *text;

	return fd >= 0 && read_all(fd, MIB, &text) >= 0 ? text : xstrdup("");
}

/* IPv4's table has a line of names, and below it a line of values. */
static bool counted_in_column(const char *table, const char *name)
{
	const char *heading = strstr(table, name), *value = heading ? strchr(heading, '\n') : NULL;

	for (const char *at = heading; value && at >= table && *at != '\n'; at--)
		if (*at == ' ')
			value = strchr(value + 1, ' ');
	return value && strtoull(value, NULL, 10) > 0;
}

/* IPv6's has a name and its value on each line. */
static bool counted_in_row(const char *table, const char *name)
{
	const char *row = strstr(table, name);

	return row && strtoull(row + strlen(name), NULL, 10) > 0;
}

/* As systemd-resolved and dnsmasq arrange it. With no server named, the default is loopback. */
static bool resolves_on_loopback(void)
{
	AUTO_FCLOSE FILE *settings = fopen(RESOLVER_FILE, "re");
	char line[256], address[64];

	while (settings && fgets(line, sizeof(line), settings))
		if (sscanf(line, "nameserver %63s", address) == 1)
			return strncmp(address, "127.", 4) == 0 || strcmp(address, "::1") == 0;
	return true;
}

bool network_was_tried(const int counters[NETWORK_COUNTERS])
{
	AUTO_FREE char *v4 = contents_of(counters[0]);
	AUTO_FREE char *v6 = contents_of(counters[1]);

	if (counted_in_column(v4, " OutNoRoutes") || counted_in_row(v6, "Ip6OutNoRoutes"))
		return true;
	/* A query to a name server on loopback finds a route, but nothing that listens. */
	return (counted_in_column(v4, " NoPorts") || counted_in_row(v6, "Udp6NoPorts")) &&
	       resolves_on_loopback();
}

/* Landlock has this scope from Linux 6.12, which is newer than the oldest headers we build with. */
static int scope_abstract_sockets(void)
{
	const struct {
		uint64_t files, network, scoped;
	} rules = { .scoped = 1 /* LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET */ };
	AUTO_CLOSE int ruleset =
		(int)SYS(syscall(SYS_landlock_create_ruleset, &rules, sizeof(rules), 0));

	return ruleset < 0 ? ruleset : (int)SYS(syscall(SYS_landlock_restrict_self, ruleset, 0));
}

/*
 * A filter cannot read an address, so it must refuse every Unix socket that could be given one.
 * That leaves the pairs that stay connected for life.
 */
static int refuse_unix_sockets(void)
{
	static const struct sock_filter code[] = {
		BPF_TEST(BPF_JEQ, SYS_socket, 5, 0),
		BPF_TEST(BPF_JEQ, SYS_socketpair, 0, 7),
		BPF_LOAD(args[1]),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, (uint32_t) ~(SOCK_CLOEXEC | SOCK_NONBLOCK)),
		BPF_TEST(BPF_JEQ, SOCK_STREAM, 4, 0),
		BPF_TEST(BPF_JEQ, SOCK_SEQPACKET, 3, 0),
		BPF_LOAD(args[0]),
		BPF_TEST(BPF_JEQ, AF_UNIX, 0, 1),
		BPF_RETURN(SECCOMP_RET_ERRNO | EACCES),
		BPF_RETURN(SECCOMP_RET_ALLOW),
	};

	return bpf_install(code, ARRAY_SIZE(code));
}

int network_shield_host(void)
{
	int rc = scope_abstract_sockets() == 0 ? 0 : refuse_unix_sockets();

	if (rc < 0)
		return remedy(NEED_SECCOMP, fail(rc, "cannot shield the host's abstract sockets"));
	return 0;
}
