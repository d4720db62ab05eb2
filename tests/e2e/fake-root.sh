# shellcheck shell=bash disable=SC2016,SC2154
# --root: changes of identity and ownership succeed, and nothing outside the jail changes.

as_root() {
	unionjail run --quiet --root "$@"
}

# A package with a setuid program and a file that belongs to another user.
build_package() {
	mkdir -p package/{DEBIAN,usr/bin,usr/share/unionjail-demo}
	printf '%s\n' "Package: unionjail-demo" "Version: 1" "Architecture: all" \
		"Maintainer: Nobody <nobody@example.invalid>" "Description: a fixture" \
		>package/DEBIAN/control
	printf '#!/bin/sh\ncat /usr/share/unionjail-demo/owned\n' >package/usr/bin/demo
	echo "demo ran" >package/usr/share/unionjail-demo/owned
	chmod 4755 package/usr/bin/demo

	echo 2.0 >debian-binary
	tar -czf control.tar.gz --owner=0 --group=0 -C package/DEBIAN .
	tar -cf data.tar --owner=0 --group=0 -C package --exclude=owned ./usr
	tar -rf data.tar --owner=daemon:1 --group=mail:8 -C package ./usr/share/unionjail-demo/owned
	ar rc demo.deb debian-binary control.tar.gz data.tar
}

# installs COMMAND
installs() {
	build_package
	local before
	before=$(cksum /var/lib/dpkg/status /var/log/dpkg.log)
	exits 0 as_root sh -c "$1 && demo && stat -c %a /usr/bin/demo && dpkg -s unionjail-demo"
	contains "$out" $'demo ran\n4755'
	contains "$out" "install ok installed"
	lacks "$err" "E: "
	same "$(cksum /var/lib/dpkg/status /var/log/dpkg.log)" "$before"
	[[ ! -e /usr/bin/demo && ! -e /usr/share/unionjail-demo ]] || die "the host has the package"
}

test_dpkg_installs_a_package() {
	installs 'dpkg -i demo.deb'
}

test_apt_installs_a_package() {
	installs 'apt-get install ./demo.deb'
}

user_test_dpkg_fails_without_the_option() {
	build_package
	exits 2 unionjail run dpkg -i demo.deb
}

test_chown_succeeds_and_still_reports_a_missing_file() {
	touch file
	as_root sh -c 'chown 12:34 file && chgrp -h 56 file && install -o 1 -g 8 -m 2755 file copy'
	same "$(as_root syscall fchownat cwd absent 12 34 0)" ENOENT
	[[ $WHO == root ]] || exits 1 unionjail run chown 12:34 file
}

root_test_chown_is_real_where_the_ids_are_mapped() {
	touch file
	same "$(as_root sh -c 'chown 12:34 file; stat -c %u:%g file')" 12:34
}

test_new_ids_show_are_inherited_and_cannot_be_given_up() {
	local drop=(setpriv --reuid 101 --regid 102 --groups "7,8")
	same "$(as_root id -u)" 0
	same "$(as_root "${drop[@]}" sh -c 'id -u; id -G; true' | xargs)" "101 102 7 8"
	same "$(as_root sh -c "${drop[*]} true; id -u")" 0
	exits nonzero as_root "${drop[@]}" setpriv --reuid 0 true
	exits nonzero unionjail run "${drop[@]}" true
}

test_threads_and_orphans_keep_the_new_ids() {
	same "$(as_root python3 -c 'import os, threading
os.setuid(101)
seen = set()
threads = [threading.Thread(target=lambda: seen.add(os.geteuid())) for _ in range(50)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
reader, writer = os.pipe()
for _ in range(50):
    if os.fork() == 0:
        if os.fork() == 0:
            os.write(writer, bytes([os.getuid()]))
        os._exit(0)
    seen.add(os.read(reader, 1)[0])
print(*seen)')" 101
}

root_test_ids_change_exactly_as_they_do_for_real_root() {
	local rounds
	rounds=$(scaled 100 5000)
	identity "${SEED:-1}" "$rounds" >"$T/real"
	as_root identity "${SEED:-1}" "$rounds" >"$T/pretended"
	grep -q EPERM "$T/real"
	diff "$T/real" "$T/pretended"
}

test_a_device_becomes_an_empty_file() {
	exits 0 unionjail run --root sh -c 'mknod node c 1 3 && chown 1:1 node && stat -c %F node'
	same "$out" "regular empty file"
	contains "$err" "device nodes"
	exits 1 unionjail run mknod node c 1 3
}

test_the_program_gains_no_privilege() {
	same "$(as_root grep -c '^Cap.*0000000000000000$' /proc/self/status)" 5
	same "$(as_root syscall mount 1 1 1 , chroot /)" "EPERM EPERM"
}
