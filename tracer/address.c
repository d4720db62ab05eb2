#include "tracer/address.h"

#include <arpa/inet.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

union socket_address {
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_un un;
};

/* An abstract name may hold NULs anywhere. Like /proc/net/unix, we show each as "@". */
static void spell_local(const struct sockaddr_un *raw, size_t size, char *text)
{
	size_t length = size - offsetof(struct sockaddr_un, sun_path);

	memcpy(text, raw->sun_path, length);
	for (size_t i = 0; i < length && raw->sun_path[0] == '\0'; i++)
		if (text[i] == '\0')
			text[i] = '@';
}

bool address_read(struct memory *memory, uint64_t at, uint64_t size, struct address *address)
{
	union socket_address raw;
	size_t length = MIN((socklen_t)size, sizeof(raw.un));
	char host[INET6_ADDRSTRLEN];

	memset(&raw, 0, sizeof(raw));
	if (length < sizeof(sa_family_t) || !memory_read(memory, at, &raw, length))
		return false;

	int family = raw.un.sun_family;
	*address = (struct address){ .family = family };
	if (family == AF_UNIX)
		spell_local(&raw.un, length, address->text);
	else if (family == AF_INET && inet_ntop(family, &raw.in.sin_addr, host, sizeof(host)))
		snprintf(address->text, sizeof(address->text), "%s:%u", host,
			 ntohs(raw.in.sin_port));
	else if (family == AF_INET6 && inet_ntop(family, &raw.in6.sin6_addr, host, sizeof(host)))
		snprintf(address->text, sizeof(address->text), "[%s]:%u", host,
			 ntohs(raw.in6.sin6_port));
	return true;
}
