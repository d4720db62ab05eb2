# shellcheck shell=bash disable=SC2016,SC2154
# `start` keeps a union mounted for many runs, and `stop` ends it.

# start_jail OPTION...: the jail `warm`. Sets $server.
start_jail() {
	unionjail start warm --hide "$T/mark" "$@"
	server=$(pgrep -f -- "--hide $T/mark")
	trap 'unionjail stop warm 2>/dev/null' EXIT
}

in_jail() {
	unionjail run --quiet --name warm "$@"
}

server_is_gone() {
	! pgrep -f -- "--hide $T/mark" >/dev/null
}

test_runs_share_the_union_and_nothing_else() {
	start_jail
	in_jail sh -c 'echo one >file; echo >/dev/shm/left; ipcmk -Q >/dev/null; echo ready; exec sleep 600' >log &
	eventually 10 test -s log
	same "$(in_jail sh -c 'cat file; ls /dev/shm; ipcs -q | grep 0x; pgrep sleep; true')" one
	same "$(in_jail stat -c %d .)" "$(in_jail stat -c %d .)"
	same "$(in_jail id -u)" "$(id -u)"
	same "$(in_jail grep -c '^Cap.*0000000000000000$' /proc/self/status)" 5
	same "$(in_jail --trace=chdir sh -c 'cd /' 2>&1 | grep -c chdir)" 1
	test ! -e file

	unionjail stop warm
	server_is_gone
	exits 125 wait $!
	same "$(in_jail cat file)" one
}

test_changes_in_memory_end_with_the_jail() {
	start_jail --in-memory --size 1M
	in_jail sh -c 'echo MARKER >file'
	same "$(unionjail status warm)" "A $PWD/file"
	exits 1 grep -rq MARKER ~
	exits 1 in_jail sh -c 'head -c 2M /dev/zero >big'
	unionjail stop warm
	same "$(unionjail status warm)" ""

	in_jail touch stored
	exits 125 unionjail start warm --in-memory
	contains "$err" "has stored changes"
}

test_a_run_inherits_the_shape_and_cannot_ask_for_another() {
	mkdir out
	touch secret fixed other
	start_jail --root --hide secret --read-only fixed --bind out --tmpfs /scratch --size 9M
	same "$(in_jail sh -c 'id -u; ls; touch /scratch/a out/made; test -w fixed || echo refused' | xargs)" \
		"0 fixed other out refused"
	test -e out/made
	in_jail --root --hide secret --bind out --size 9M --tmpfs /usr/share true
	for options in "--hide other" "--allow secret" "--read-only other" --own-files-only "--size 8M" \
		"--tmpfs /absent" "--learn $T/policy" "--base /usr"; do
		read -ra words <<<"$options"
		exits 125 in_jail "${words[@]}" echo ran
		same "$out" ""
		contains "$err" warm
	done
	HOME=$T/elsewhere XDG_STATE_HOME=$T/home/.local/state exits 125 in_jail echo ran
	contains "$err" "$T/elsewhere"
}

test_starting_twice_is_refused_and_stopping_twice_is_not() {
	start_jail
	exits 125 unionjail start warm
	contains "$err" "started already"
	exits 125 in_jail --root true
	unionjail stop warm
	exits 0 unionjail stop warm
	exits 125 unionjail stop absent
}

test_start_holds_none_of_the_callers_streams() {
	same "$(unionjail start warm 2>&1 7>&1)" ""
	unionjail stop warm
}

test_a_killed_server_ends_its_runs_and_loses_nothing() {
	start_jail
	in_jail sh -c 'echo kept >file; echo ready; exec sleep 600' >log &
	eventually 10 test -s log
	kill -9 "$server"
	exits 125 wait $!
	same "$(in_jail cat file)" kept
	start_jail
	same "$(in_jail cat file)" kept
}

test_a_jailed_program_cannot_reach_the_control_socket() {
	export UNIONJAIL_HOME=$T/work/state
	start_jail
	cat >knock.py <<-'END'
		import socket, sys
		caller = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
		print(0 if caller.connect_ex(sys.argv[1]) else len(socket.recv_fds(caller, 9999, 9)[1]))
	END
	knock=(python3 knock.py "$(find state -type s)")
	same "$("${knock[@]}")" 6
	same "$(in_jail "${knock[@]}")" 0
	same "$(in_jail --bind . "${knock[@]}")" 0
	same "$(UNIONJAIL_HOME=$T/other unionjail run "${knock[@]}")" 0
	same "$(UNIONJAIL_HOME=$T/other unionjail run --bind . "${knock[@]}")" 0
}

test_the_server_alone_does_without_huge_pages() {
	start_jail --quiet
	same "$(awk '/^THP_enabled/ { print $2 }' "/proc/$server/status")" 0
	same "$(in_jail grep THP_enabled /proc/self/status)" "$(grep THP_enabled /proc/self/status)"
	unionjail stop warm
}

test_a_reset_leaves_nothing_of_a_round_and_memory_stays_flat() {
	mkdir -p dir/sub
	seq 5 | tee edited deleted moded linked dir/sub/file >/dev/null
	state='find . -printf "%p %y %m %n %s %T@ %l\n" | sort; find . -type f | sort | xargs cat
		getfattr -Rd .; ls -A /dev/shm; test ! -e /tmp/left'
	damage='echo $0 >>edited; rm deleted; chmod 600 moded; ln linked link$0; mv dir dir$0
		setfattr -n user.round -v $0 moded; mkdir dir; ln -s $0 dir/sub; touch . /tmp/left /dev/shm/left'
	anonymous_kib() { awk '/^RssAnon/ { print $2 }' "/proc/$server/status"; }

	for options in --in-memory --quiet; do
		start_jail "$options"
		fresh=$(in_jail sh -c "$state") rounds=$(scaled 50 1000)
		for ((round = 1; round <= rounds; round++)); do
			same "$(in_jail sh -ec "$state; $damage" "$round")" "$fresh"
			unionjail reset warm >/dev/null 2>&1
			((round != rounds / 5)) || early=$(anonymous_kib)
		done
		echo "$options: $early KiB, then $(anonymous_kib)"
		# A sanitizer keeps freed memory.
		[[ -n $SANITIZE ]] || (($(anonymous_kib) <= early + 512))
		unionjail stop warm
	done
}
