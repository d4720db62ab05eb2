#include "launcher/jail/traffic.h"

#include <fcntl.h>
#include <string.h>

#include "common/alloc.h"
#include "common/io.h"
#include "common/scope.h"
#include "common/units.h"
#include "launcher/jail/plan.h"

void traffic_open(int root, int counters[NETWORK_COUNTERS])
{
	counters[0] = openat(root, "proc/self/net/snmp", O_RDONLY | O_CLOEXEC);
	counters[1] = openat(root, "proc/self/net/snmp6", O_RDONLY | O_CLOEXEC);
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

bool traffic_was_tried(const int counters[NETWORK_COUNTERS])
{
	AUTO_FREE char *v4 = contents_of(counters[0]);
	AUTO_FREE char *v6 = contents_of(counters[1]);

	if (counted_in_column(v4, " OutNoRoutes") || counted_in_row(v6, "Ip6OutNoRoutes"))
		return true;
	/* A query to a name server on loopback finds a route, but nothing that listens. */
	return (counted_in_column(v4, " NoPorts") || counted_in_row(v6, "Udp6NoPorts")) &&
	       resolves_on_loopback();
}
