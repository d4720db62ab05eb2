# shellcheck shell=bash disable=SC2016,SC2154
# Runs leave nothing behind, however they end.

LIMITS=(--memory 256M --cpu-time 1m --pids 50)

jail_cgroups() {
	# Other jails' cgroups may vanish while we look.
	find /sys/fs/cgroup -type d -name 'unionjail-*' 2>/dev/null || true
}

none_exist() {
	local path
	for path; do
		[[ ! -e $path ]] || return 1
	done
}

# Those of this case have its directory among their arguments.
no_process_remains() {
	! pgrep -f -- "$T" >/dev/null
}

# one_run NUMBER: every fourth is killed at some moment of its life.
one_run() {
	local limits=()
	(($1 % 3)) || limits=("${LIMITS[@]}")
	if (($1 % 4)); then
		unionjail run --quiet "${limits[@]}" sh -c '
			ls -A . /dev/shm; echo "$0" >mine; echo "$0" >/dev/shm/mine; cat mine /dev/shm/mine
		' "$1" "$T" >"$T/seen.$1"
		same "$(xargs <"$T/seen.$1")" ".: /dev/shm: $1 $1"
		rm "$T/seen.$1"
	else
		unionjail run "${limits[@]}" sh -c 'echo "$0" >mine; sleep 600; :' "$1" "$T" &
		sleep "0.0$((RANDOM % 10))$((RANDOM % 10))"
		kill -9 $!
		exits 137 wait $!
	fi
}

test_many_runs_at_once_leave_nothing_and_share_nothing() {
	export TMPDIR=$T/tmp XDG_RUNTIME_DIR=$T/tmp
	mkdir "$TMPDIR"
	runs=$(scaled 96 2000) mounts=$(</proc/self/mountinfo) workers=()
	for worker in {1..16}; do
		(
			RANDOM=$((${SEED:-1} * 16 + worker))
			for ((round = 0; round < runs / 16; round++)); do
				one_run $((worker * 1001 + round))
			done
		) &
		workers+=($!)
	done
	for worker in "${workers[@]}"; do
		wait "$worker"
	done

	mapfile -t cgroups < <(jail_cgroups)
	eventually 30 no_process_remains
	eventually 30 none_exist "${cgroups[@]}"
	same "$(</proc/self/mountinfo)" "$mounts"
	same "$(find "$HOME" "$TMPDIR" . -mindepth 1 ! -type d)" ""
}

# start_jail OPTION...: in a session of its own. Sets $supervisor, and $cgroups to those it made.
start_jail() {
	setsid unionjail run "$@" sh -c 'echo started; sleep 600; :' "$T" >started &
	supervisor=$!
	eventually 10 test -s started
	mapfile -t cgroups < <(jail_cgroups | grep -F -f <(
		grep -oh 'unionjail-.*' "/proc/$(pgrep -f "^sh .*$T")/cgroup"
	))
}

start_limited_jail() {
	start_jail "${LIMITS[@]}"
	((${#cgroups[@]})) || die "root got no cgroup on this host"
}

test_a_run_without_limits_makes_no_cgroup() {
	start_jail
	same "${cgroups[*]}" ""
	kill "$supervisor"
}

root_test_a_killed_process_group_leaves_no_cgroup() {
	start_limited_jail
	kill -9 -- "-$supervisor"
	eventually 30 none_exist "${cgroups[@]}"
}

root_test_the_next_run_removes_a_cgroup_whose_janitor_was_killed_too() {
	start_limited_jail
	kill -STOP "$supervisor"
	pgrep -P "$supervisor" | xargs kill -9
	kill -9 "$supervisor"
	eventually 30 no_process_remains
	unionjail run "${LIMITS[@]}" true
	none_exist "${cgroups[@]}"
}
