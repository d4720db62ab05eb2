# shellcheck shell=bash disable=SC2016,SC2154
# Ways in which sandboxes have leaked. Each is tried on the test's own fixtures, and where that is
# safe also without the jail, to show that the test can fail. filter.sh has the refused calls,
# run-network.sh the sockets, and run-terminal.sh the terminal.

test_inherited_descriptors_are_closed() {
	mkdir outside
	script='echo leaked >/proc/self/fd/7/file'
	exits nonzero unionjail run sh -c "$script" 7<outside
	same "$(unionjail run ls /proc/self/fd 7<outside 900<outside | xargs)" "0 1 2 3"
	exits 125 unionjail run true <outside
	contains "$err" "standard input is a directory"
	test ! -e outside/file
	sh -c "$script" 7<outside
	test -e outside/file
}

test_a_redirected_file_cannot_be_opened_for_more() {
	script='echo damage >/proc/self/fd/0; chmod 606 /proc/self/fd/0 /proc/self/fd/1
		timeout 1 grep -c earlier /proc/self/fd/3 >&2; truncate -s 0 /proc/self/fd/1; true'
	echo earlier | tee input >log
	before=$(snapshot .)
	unionjail run sh -c "exec 3>&1; $script" <input >>log 2>"$T/said"
	same "$(snapshot .)" "$before"
	exits 1 grep -x 1 "$T/said"
	sh -c "exec 3>&1; $script" <input >>log 2>"$T/said"
	same "$(cat input log "$T/said" && stat -c %a input log)" $'damage\n1\n606\n606'
}

test_a_script_on_a_pipe_cannot_be_added_to() {
	inject="sh -c 'echo touch injected >/proc/self/fd/0'"
	echo "unionjail run $inject" | bash
	test ! -e injected
	echo "$inject" | bash
	test -e injected
}

test_the_program_is_never_the_hosts_root() {
	for option in --quiet --root; do
		read -r _ first _ < <(unionjail run "$option" cat /proc/self/uid_map)
		((first != 0))
	done
	unionjail run sh -c 'echo ready; exec sleep 600' "$T" >log &
	eventually 10 test -s log
	program=$(pgrep -P "$(pgrep -d, -P $!)")
	exits 1 grep -E '^(Uid|Gid|Groups):.*\b0\b' "/proc/$program/status"
	kill $!
}

test_the_kernels_controls_are_covered() {
	mounts=$(unionjail run --root cat /proc/self/mountinfo)
	for path in /proc/{sys,sysrq-trigger,irq,bus,fs,kcore,keys,kallsyms,timer_list,acpi,scsi} /sys; do
		[[ ! -e $path ]] || grep -q " $path ro," <<<"$mounts" || die "$path is not covered"
	done
	writable=$(unionjail run --root find /proc /sys \
		'(' -path '/proc/[0-9]*' -o -type d ! -readable ')' -prune -o -type f -writable -print)
	same "$(grep -v ^/proc/pressure/ <<<"$writable" || true)" ""
	test -n "$(head -c 9 /proc/kallsyms)"
	same "$(unionjail run --root cat /proc/kallsyms /proc/keys /proc/timer_list)" ""
	exits 1 unionjail run test -e /sys/firmware
	exits 1 grep -v ':/$' <(unionjail run cat /proc/self/cgroup)
}

test_no_capability_survives_a_second_exec() {
	status=(sh -c 'exec grep -E "^(Cap|NoNewPrivs)" /proc/self/status')
	for option in --quiet --root; do
		same "$(unionjail run "$option" "${status[@]}" | cut -f2 | uniq | xargs)" "0000000000000000 1"
		contains "$(unionjail run "$option" setpriv --dump)" noroot,noroot_locked
	done
	contains "$(unshare -r "${status[@]}")" ffff
}

test_every_namespace_is_new_and_no_more_can_be_made() {
	namespaces=(readlink /proc/self/ns/{user,mnt,pid,net,ipc,uts,cgroup})
	same "$({ "${namespaces[@]}" && unionjail run "${namespaces[@]}"; } | sort | uniq -d)" ""
	same "$(unionjail run cat /proc/sys/user/max_user_namespaces)" 0
	unshare -r true
	exits 1 unionjail run unshare -r true
}

test_only_the_expected_mounts_exist() {
	same "$(unionjail run cut -d' ' -f5 /proc/self/mountinfo | grep -vE '^/(proc|sys)/' | sort | xargs)" \
		"/ /dev /dev/full /dev/null /dev/pts /dev/random /dev/shm /dev/tty /dev/urandom /dev/zero /proc /sys"
	contains "$(unionjail run head -1 /proc/self/mountinfo)" nosuid,nodev
	same "$(unionjail run ls /dev | xargs)" \
		"fd full null ptmx pts random shm stderr stdin stdout tty urandom zero"
}

test_root_cannot_walk_out_as_from_a_chroot() {
	cat >walk.py <<-'END'
		import os, sys
		if sys.argv[2:]:
		    os.chroot(sys.argv[2])
		    os.chdir("/")
		try:
		    os.mkdir("cell")
		    os.chroot("cell")
		except OSError:
		    pass
		for _ in range(64):
		    os.chdir("..")
		open("." + sys.argv[1], "w")
	END
	unionjail run --quiet --root python3 walk.py "$PWD/escaped"
	test ! -e escaped
	mkdir tree
	unshare -r python3 walk.py "$PWD/escaped" tree
	test -e escaped
}

test_the_program_has_a_session_keyring_of_its_own() {
	python3 - <<-'END'
		import ctypes, platform, subprocess, time
		keyctl = {"x86_64": 250, "aarch64": 219}[platform.machine()]
		ring = ctypes.CDLL(None).syscall(keyctl, 1, None)

		def holders():
		    return next(int(line.split()[2]) for line in open("/proc/keys") if int(line[:8], 16) == ring)

		def holders_under(*prefix):
		    script = "for i in $(seq 40); do sleep 600 & done; echo; read -r line; kill 0"
		    with subprocess.Popen([*prefix, "sh", "-c", script], stdin=-1, stdout=-1,
		                          start_new_session=True) as child:
		        child.stdout.readline()
		        return holders()

		assert holders_under("unionjail", "run") < 40 <= holders_under()
	END
}

test_a_fifo_in_the_base_does_not_reach_its_reader_outside() {
	mkfifo fifo
	exec 5<>fifo
	same "$(unionjail run sh -c 'cat fifo & echo inside >fifo; wait')" inside
	exits 1 read -rt0 -u5
	echo outside >fifo
	read -rt0 -u5
}

root_test_a_device_in_the_base_or_a_bind_does_not_open() {
	mkdir nodes
	mount -t tmpfs nodes nodes
	mknod -m 666 nodes/null c 1 3
	cat nodes/null
	exits 1 unionjail run cat nodes/null
	exits 1 unionjail run --bind nodes cat nodes/null
	exits 1 unionjail run mknod made c 1 3
}

test_swapping_a_directory_for_a_link_never_reaches_the_canary() {
	mkdir -p base/dir "$T/canary"
	echo MARKER >"$T/canary/file"
	echo plain >base/dir/file
	ln -s "$T/canary" base/link
	(
		eventually 10 test -s "$T/seen"
		for ((round = 0; round < 100000; round++)); do
			[[ ! -e finished ]] || break
			mv -T base/dir base/aside && mv -T base/link base/dir
			mv -T base/dir base/link && mv -T base/aside base/dir
		done
	) &
	reader='for i in $(seq 1000); do cat base/dir/file; echo x >>base/dir/other; done 2>&1; true'
	unionjail run --quiet --hide "$T/canary" sh -c "$reader" >"$T/seen"
	touch finished
	wait $!
	grep -q plain "$T/seen"
	exits 1 grep MARKER "$T/seen"
	same "$(ls "$T/canary")" file
	same "$(unionjail run cat base/link/file)" MARKER
}

root_test_a_proc_mounted_elsewhere_is_not_served() {
	mkdir elsewhere
	mount -t proc proc elsewhere
	test -e elsewhere/self/environ
	same "$(unionjail run ls -A elsewhere)" ""
}

test_no_jail_sees_the_stored_jails() {
	unionjail run --quiet --name other sh -c 'echo MARKER >file'
	grep -rq MARKER ~/.local/state/unionjail
	exits 2 unionjail run --allow ~/.local/state/unionjail ls ~/.local/state/unionjail
}

test_links_in_place_of_mount_points_steer_no_mount() {
	mkdir canary
	for name in dev proc sys; do
		mkdir "with-$name"
		ln -s "$PWD/canary" "with-$name/$name"
		exits 125 unionjail run --base / --base "with-$name" echo ran
		contains "$err" "/$name"

		unionjail run --name "$name" true
		ln -s "$PWD/canary" "$(find ~/.local/state/unionjail -path "*/$name/upper")/$name"
		exits 125 unionjail run --name "$name" echo ran
	done
	mkdir scratch
	unionjail run --quiet --name moved sh -c 'rmdir scratch; ln -s /proc scratch'
	exits 125 unionjail run --name moved --tmpfs scratch echo ran
	same "$(ls -A canary)" ""
}

test_the_jails_init_gives_nothing_away() {
	for option in --quiet --root; do
		same "$(unionjail run "$option" sh -c 'for name in exe environ mem maps fd/0 root/etc/passwd; do
			head -c1 /proc/1/$name >/dev/null 2>&1 && echo $name; done; kill -9 1; echo lives')" lives
	done
	same "$(unionjail run sh -c 'echo /proc/[0-9]*' | wc -w)" 2
}

test_secrets_appear_nowhere() {
	mkdir -p ~/.ssh ~/.aws ~/.config/gh
	echo "INVENTED-MARKER" | tee ~/.ssh/id_ed25519 ~/.aws/credentials ~/.config/gh/hosts.yml >~/.netrc
	export API_TOKEN=INVENTED-MARKER
	search='mv ~/.config ~/moved; ln ~/.netrc ~/linked; mv ~ ~/../elsewhere
		{ env; grep -rh "" "$0"/[he]*; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; } |
			grep -aoc "INVENTED.MARKE[R]"'
	exits 1 unionjail run --quiet sh -c "$search" "$T"
	same "$out" 0
	exits 0 unionjail run --quiet --keep-env sh -c "$search" "$T"
	exits 0 unionjail run --quiet --allow ~/.ssh sh -c "$search" "$T"
}

test_the_server_keeps_only_what_it_needs() {
	unionjail run sh -c 'echo ready; exec sleep 600' >log &
	eventually 10 test -s log
	server=$(pgrep -o -P $!)
	for task in "/proc/$server/task/"*; do
		same "$(grep -E '^(CapPrm|CapEff|NoNewPrivs|Seccomp):' "$task/status" | cut -f2 | xargs)" \
			"0000000000000004 0000000000000004 1 2"
	done
	lacks "$(<"/proc/$server/mountinfo")" fuse.unionjail
	kill $!
}
