# shellcheck shell=bash disable=SC2016,SC2154
# What a jail can reach. Every listener and name server here is the test's own.

reached() {
	python3 "$PROJECT/tests/jail/listen.py" "$@"
}

test_no_listener_outside_gets_a_connection() {
	same "$(reached env)" "tcp abstract path datagram"
	same "$(reached unionjail run --quiet)" ""
	unionjail start warm
	same "$(reached unionjail run --quiet --name warm)" ""
	unionjail stop warm
}

test_the_hosts_network_comes_without_its_unix_sockets() {
	same "$(reached unionjail run --net host)" tcp
	same "$(reached without-landlock unionjail run --net host)" tcp
	without-landlock unionjail run --net host python3 -c 'import asyncio; asyncio.run(asyncio.sleep(0))'
}

test_loopback_is_up_and_alone() {
	same "$(unionjail run ip -brief link show up | cut -d' ' -f1)" lo
	unionjail run --root python3 -c 'import socket; socket.create_server(("127.0.0.1", 80))'
}

# A network with nothing in it but two more addresses of its own, and a name server on loopback.
in_own_network() {
	echo 'nameserver 127.0.0.53' >resolv.conf
	mount --bind resolv.conf /etc/resolv.conf
	cat >names.py <<-'END'
		import os, socket
		server = socket.socket(type=socket.SOCK_DGRAM)
		server.bind(("127.0.0.53", 53))
		server.settimeout(120)
		while os.fork() == 0:
		    while True:
		        query, client = server.recvfrom(512)
		        question = query[12:query.index(0, 12) + 5]
		        server.sendto(query[:2] + bytes.fromhex("81800001000100000000") + question +
		                      bytes.fromhex("c00c000100010000000000047f000009"), client)
	END
	export -f "${1?}"
	unshare --net bash -c '. "$PROJECT/tests/harness/assert.sh"
		ip link set lo up
		ip address add 192.0.2.1/32 dev lo
		ip address add 2001:db8::1/128 dev lo
		python3 names.py
		"$0"' "$1"
}

attempts_are_noticed() {
	for address in tcp/192.0.2.1 udp/192.0.2.1 tcp/2001:db8::1 udp/2001:db8::1 tcp/fixture.test; do
		exits 1 unionjail run bash -c "echo >/dev/$address/9"
		contains "$address $err" "--net host"
	done
	exits 1 unionjail run bash -c 'echo >/dev/tcp/127.0.0.1/9'
	lacks "$err" "--net host"
}

root_test_an_attempt_on_the_blocked_network_is_noticed() {
	in_own_network attempts_are_noticed
}

names_resolve() {
	contains "$(unionjail run --net host getent ahostsv4 fixture.test)" 127.0.0.9
	mkdir -p layer/etc
	ln -s /run/absent layer/etc/resolv.conf
	contains "$(unionjail run --base / --base layer --net host getent ahostsv4 fixture.test)" 127.0.0.9
}

root_test_names_resolve_on_the_hosts_network_whatever_the_base() {
	in_own_network names_resolve
}
