# shellcheck shell=bash disable=SC2016,SC2154
# `unionjail run` as a Unix command: arguments, streams, signals, statuses and errors.

changes_stay_inside() {
	mkdir -p "$1/dir"
	echo old | tee "$1/g" >"$1/dir/file"
	before=$(snapshot "$1" && find "$1" -printf '%p %T@ %C@ %u\n')
	cd "$1" || return
	exits 0 unionjail run sh -c 'echo x > f; rm g; mv dir dir2; cat f; echo * */*'
	same "$out" $'x\ndir2 f dir2/file'
	same "$(snapshot "$1" && find "$1" -printf '%p %T@ %C@ %u\n')" "$before"
	same "$(unionjail run sh -c 'echo *')" "dir g"
}

test_changes_stay_inside_and_the_next_run_starts_from_the_base() {
	changes_stay_inside "$T/work/tree"
}

root_test_a_home_on_a_mount_of_its_own_works_alike() {
	mount -t tmpfs homes /home
	changes_stay_inside /home/root-made
	mkdir /home/tester
	chown "$ORDINARY_ID:$ORDINARY_ID" /home/tester
	export -f changes_stay_inside
	HOME=/home/tester setpriv --reuid "$ORDINARY_ID" --regid "$ORDINARY_ID" --clear-groups bash -c '
		. "$PROJECT/tests/harness/assert.sh"; T=$HOME; changes_stay_inside ~/tree'
}

test_the_program_is_the_same_user_in_the_same_directory() {
	umask 027
	facts='id -u; id -g; pwd; echo "$PWD $HOME"; umask; ulimit -n; nproc; uname -n'
	same "$(unionjail run sh -c "$facts")" "$(sh -c "$facts")"
	same "$(unionjail run --chdir /usr/lib sh -c 'pwd; echo $PWD')" $'/usr/lib\n/usr/lib'
}

root_test_root_in_a_container_needs_no_mounting_capability() {
	install -m 600 -o "$ORDINARY_ID" /etc/passwd private
	for dropped in -sys_admin,-sys_ptrace -dac_read_search; do
		exits 0 setpriv --bounding-set "$dropped" unionjail run --watch sh -c '
			echo >>private; stat -c %u private; grep -c ^root: private; wc -l' <private
		same "$(xargs <<<"$out")" "$ORDINARY_ID 1 $(wc -l <private)"
		contains "$err" "M $PWD/private"
	done
}

test_arguments_pass_exactly() {
	words=('' ' ' 'a b' --quiet -- '*' '$HOME' $'\n' $'\xff\x01' "$(printf '%0100000d' 1)")
	cmp <(unionjail run printf '%s\0' "${words[@]}") <(printf '%s\0' "${words[@]}")
	same "$(unionjail run sh -c 'tr "\0" " " </proc/$$/cmdline | cut -c -5')" "sh -c"
}

test_exit_statuses() {
	exits 0 unionjail run true
	exits 42 unionjail run sh -c 'exit 42'
	exits 139 unionjail run sh -c 'kill -SEGV $$'
	exits 137 unionjail run sh -c 'kill -KILL $$'
	exits 124 unionjail run --timeout 100ms sleep 600
	exits 127 unionjail run no-such-command
	same "$err" "unionjail: no-such-command: command not found"
	exits 127 unionjail run ./absent
	echo 'exit 9' >script
	exits 126 unionjail run ./script
	exits 126 unionjail run --env PATH=. script
	exits 126 unionjail run /usr
	chmod +x script
	exits 9 unionjail run ./script
	echo '#!/no/such/shell' >script
	exits 127 unionjail run ./script
	contains "$err" interpreter
}

test_with_no_command_the_users_shell_reads_the_input() {
	same "$(echo 'echo ${BASH:+bash}' | SHELL=/bin/bash unionjail run)" bash
	same "$(echo 'echo $0' | SHELL=/no/such/shell unionjail run)" /bin/sh
}

test_pipes_and_files_carry_every_byte() {
	head -c 20M /dev/urandom >data
	unionjail run cat <data >copy
	cmp data copy
	head -c 20M data | unionjail run cat | cmp - copy
	unionjail run sh -c 'echo one' >log
	unionjail run sh -c 'echo two' >>log
	{ echo three && unionjail run echo four && echo five; } >>log
	same "$(xargs <log)" "one two three four five"
}

test_the_streams_can_be_opened_by_name() {
	umask 077
	echo input >private
	script='cat /dev/stdin >/dev/stdout; echo x >/dev/stderr'
	unionjail run sh -c "$script" <private >out 2>err
	same "$(cat out err)" $'input\nx'
	same "$(echo input | unionjail run sh -c "$script" 2>&1)" $'input\nx'
}

test_output_and_errors_keep_their_order() {
	script='for i in $(seq 500); do echo out $i; echo err $i >&2; done'
	unionjail run sh -c "$script" >file 2>&1
	same "$(<file)" "$(sh -c "$script" 2>&1)"
	same "$(unionjail run sh -c "$script" 2>&1)" "$(<file)"
}

test_input_that_the_program_did_not_read_is_left() {
	seq 100000 >numbers
	take='read -r a; read -r b; head -c 70000 >/dev/null'
	wanted=$({ sh -c "$take" && cksum; } <numbers)
	same "$({ unionjail run sh -c "$take" && cksum; } <numbers)" "$wanted"
	same "$(seq 100000 | { unionjail run sh -c "$take" && cksum; })" "$wanted"
	same "$({ unionjail run head -n 99999 >/dev/null && cat; } <numbers)" 100000
	same "$(seq 3 | while read -r n; do unionjail run echo "$n"; done | xargs)" "1 2 3"
	exec <numbers
	rm numbers
	same "$(unionjail run sh -c "$take" && cksum)" "$wanted"
}

test_a_file_as_input_can_be_mapped() {
	echo contents >file
	same "$(unionjail run python3 -c '
import mmap
print(mmap.mmap(0, 0, prot=mmap.PROT_READ)[:8].decode())' <file)" contents
}

test_a_socket_serves_as_input_and_output() {
	python3 -c '
import socket, subprocess
ours, theirs = socket.socketpair()
ours.sendall(b"first\nsecond\n")
subprocess.run(["unionjail", "run", "sh", "-c", "read a; echo got $a >/dev/stdout"],
               stdin=theirs, stdout=theirs, check=True)
assert (ours.recv(99), theirs.recv(99)) == (b"got first\n", b"second\n")'
}

test_closed_streams_stay_closed() {
	same "$(unionjail run sh -c 'cd /proc/$$/fd; [ -e 0 ] || [ -e 2 ] || echo closed' <&- 2>&-)" closed
	exits 0 sh -c 'unionjail run true >&-'
}

test_a_reader_that_leaves_ends_the_writer() {
	exits 141 bash -o pipefail -c 'unionjail run yes | head -1'
	same "$out$err" y
}

test_a_reader_that_takes_nothing_does_not_hold_a_timeout_up() {
	mkfifo stalled
	exec 5<>stalled
	exits 124 sh -c 'unionjail run --timeout 500ms yes >stalled'
}

test_output_that_cannot_be_written_is_an_error() {
	exits 125 bash -c 'ulimit -f 8192; unionjail run head -c 8200K /dev/zero >file'
	contains "$err" "standard output: File too large"
	exits 1 sh -c 'unionjail run /bin/echo x >/dev/full'
}

test_signals_are_forwarded() {
	for signal in HUP INT QUIT TERM USR1 USR2 ALRM RTMIN; do
		rm -f log
		env --default-signal unionjail run bash -c "
			trap 'echo caught; exit 3' $signal; sleep 600 & echo ready; wait" >log &
		eventually 10 test -s log
		kill -s "$signal" $!
		exits 3 wait $!
		same "$(xargs <log)" "ready caught"
	done
	unionjail run sh -c 'echo ready; exec sleep 600' >last &
	eventually 10 test -s last
	kill $!
	exits 143 wait $!
}

test_ignored_and_blocked_signals_are_inherited_as_they_are() {
	with=(env "--ignore-signal=HUP,CHLD" --block-signal=USR1)
	same "$("${with[@]}" unionjail run env --list-signal-handling true 2>&1)" \
		"$("${with[@]}" env --list-signal-handling true 2>&1)"
	contains "$("${with[@]}" env --list-signal-handling true 2>&1)" CHLD
}

test_the_environment_is_an_allow_list() {
	export SECRET=1 WANTED=2
	same "$(unionjail run env | cut -d= -f1 | sort | xargs)" "HOME LC_ALL PATH PWD TERM TZ"
	same "$(unionjail run --env WANTED --env NEW=a=b --env UNSET --env TZ= \
		sh -c 'echo $SECRET,$WANTED,$NEW,${UNSET-none},$TZ')" ,2,a=b,none,
	same "$(unionjail run --keep-env --env WANTED=3 sh -c 'echo $SECRET $WANTED')" "1 3"
}

test_a_base_needs_no_mount_points() {
	mkdir -p tree/bin
	cp "$(command -v busybox)" tree/bin
	ldd tree/bin/busybox | grep -o '/[^ ]*' | xargs -r cp --parents -t tree || true
	exits 0 unionjail run --base tree --tmpfs /scratch /bin/busybox sh -c '
		echo >/dev/null; echo >/scratch/file; echo /proc/sel? /sys/f?; pwd'
	same "$(xargs <<<"$out") $err" "/proc/self /sys/fs / "
}

# refused PART... -- COMMAND...: one message, which holds every PART.
refused() {
	local parts=() part
	while [[ $1 != -- ]]; do parts+=("$1") && shift; done
	exits 125 "${@:2}"
	same "$out" ""
	same "$(grep -c '^unionjail: ' <<<"$err")" 1
	for part in "${parts[@]}"; do contains "$err" "$part"; done
}

test_a_mistake_gives_one_message_with_the_remedy() {
	refused "$PWD/absent" "No such file" -- unionjail run --base "$PWD/absent" echo ran
	refused --timeuot --timeout -- unionjail run --timeuot 1 echo ran
	refused /absent --chdir -- unionjail run --chdir /absent echo ran
	refused "user namespace" "a jail" -- unionjail run unionjail run echo ran
	refused /proc "mount -t proc" -- unshare -rpf unionjail run echo ran
	refused "absent/log" -- unionjail run --trace --log absent/log echo ran
}

root_test_a_closed_fuse_device_gives_one_message_with_the_remedy() {
	mkdir nodes
	mount -t tmpfs nodes nodes
	mknod -m 600 nodes/fuse c 10 229
	chown 1 nodes/fuse
	mount --bind nodes/fuse /dev/fuse
	for id in 0 "$ORDINARY_ID"; do
		refused "cannot open /dev/fuse: Permission denied" "chmod 666" -- \
			setpriv --reuid "$id" --regid "$id" --clear-groups unionjail run echo ran
	done
}

# The limit belongs to the test's own user namespace.
test_blocked_user_namespaces_give_one_message_with_the_remedy() {
	refused "user namespace" "sysctl user.max_user_namespaces" -- unshare -r sh -c '
		echo 0 >/proc/sys/user/max_user_namespaces && unionjail run echo ran'
}
