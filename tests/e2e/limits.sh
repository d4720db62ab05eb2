# shellcheck shell=bash disable=SC2016,SC2154
# Limits bind the whole jail. Root gets a cgroup on most hosts and the ordinary user does not, so
# the two runs of each case cover both means.

# field KEY[.KEY] [FILE]: one value of a report.
field() {
	python3 -c '
import json, sys
value = json.load(open(sys.argv[2]))
for key in sys.argv[1].split("."):
    value = value[key]
print(value)' "$1" "${2:-$T/report}"
}

# holds EXPRESSION, on numbers with fractions.
holds() {
	awk "BEGIN { exit !($1) }" || die "does not hold: $1"
}

jail() {
	unionjail run --report "$T/report" "$@"
}

# Gives a hog an input that stays open, so that it holds on to what it took.
lingering() {
	[[ -p $T/silence ]] || mkfifo "$T/silence"
	jail --timeout $((20 * PATIENCE)) "$@" <>"$T/silence"
}

test_timeout_ends_children_that_ignore_signals() {
	exits 124 jail --timeout 500ms sh -c 'trap "" TERM INT HUP; setsid sleep 612 & sleep 612'
	same "$(field verdict)" timeout
	holds "$(field wall_seconds) >= 0.5"
	exits 1 pgrep -f '^sleep 612'
}

test_cpu_time_is_the_sum_over_all_processes() {
	exits 124 jail --cpu-time 1 sh -c 'for i in 1 2 3 4 5 6; do hog spin 600 & done; wait'
	same "$(field verdict)" cpu-time
	holds "$(field cpu_seconds) >= 1"
}

test_cpu_time_includes_children_that_have_ended() {
	exits 124 jail --cpu-time 600ms sh -c 'for i in $(seq 100); do hog spin 30; done'
	exits 124 jail --cpu-time 600ms hog spin-unaccounted 5000
}

test_sleeping_uses_no_cpu_time() {
	exits 0 jail --cpu-time "$((300 * PATIENCE))ms" sleep 1
	same "$(field verdict)" ok
}

test_memory_of_every_kind_counts() {
	for mode in touch touch-shared touch-without-leader memfd; do
		exits 137 lingering --memory 64M hog "$mode" 200
		same "$mode $(field verdict)" "$mode memory"
		exits 0 jail --memory 64M hog "$mode" 20
	done
}

test_a_burst_of_memory_counts_even_while_the_supervisor_cannot_look() {
	mkfifo go
	unionjail run --report "$T/report" --memory 64M \
		sh -c 'echo started; read -r _; hog touch 200 </dev/null' <>go >started &
	eventually 10 test -s started
	kill -STOP $!
	echo >go
	sleep "$PATIENCE"
	kill -CONT $!
	exits 137 wait $!
	same "$(field verdict)" memory
}

test_memory_is_the_sum_over_all_processes() {
	exits 137 lingering --memory 64M sh -c 'exec 3<&0; for i in 1 2 3 4; do hog touch 30 <&3 & done; wait'
	same "$(field verdict)" memory
}

test_reserved_shared_and_cached_memory_is_not_held_against_a_program() {
	head -c 100M /dev/zero >large
	exits 0 jail --memory 64M hog reserve 1000000
	exits 0 jail --memory 64M hog share 30
	holds "$(field peak_memory_bytes) < 48 * 2^20"
	exits 0 jail --memory 64M cksum large
	holds "$(field peak_memory_bytes) < 32 * 2^20"
}

test_a_program_built_with_asan_runs_under_a_memory_limit() {
	echo 'int main(void) { return 7; }' | gcc -fsanitize=address -x c -o sanitized -
	exits 7 jail --memory 128M ./sanitized
}

test_peak_memory_is_the_sum_over_all_processes() {
	exits 0 jail sh -c 'for i in 1 2 3; do hog job 40 & done; wait'
	holds "$(field peak_memory_bytes) >= 120 * 2^20 && $(field peak_memory_bytes) < 132 * 2^20"
}

test_figures_agree_with_time() {
	# One second, or longer where building the jail takes long as well.
	job=(sh -c "hog job 100; hog spin $(((PATIENCE - 1) * 500))")
	/usr/bin/time -o native -f '%U %S %M' "${job[@]}"
	read -r user system kib <native
	for limits in "" "--memory 1G --cpu-time 1m --pids 9"; do
		# shellcheck disable=SC2086
		exits 0 jail $limits "${job[@]}"
		holds "($(field cpu_seconds) / ($user + $system) - 1)^2 < 0.1^2"
		holds "($(field peak_memory_bytes) / ($kib * 1024) - 1)^2 < 0.1^2"
	done
}

test_pids_counts_exactly_the_programs_own_processes() {
	exits 1 jail --pids 10 hog fork 100
	same "$out" 9
	exits 0 jail --pids 1 hog fork 0
	exits 0 jail --pids 101 hog fork 100
}

test_processes_and_storage_are_capped_by_default() {
	exits 0 unionjail run --tmpfs scratch bash -c \
		'ulimit -Hu; stat -f -c "%b %S %c" . /dev/shm scratch; ! ulimit -u unlimited'
	{
		read -r processes
		holds "$processes <= 4097"
		for _ in upper shm scratch; do
			read -r blocks size inodes
			holds "$blocks > 0 && $inodes > 0"
			holds "$blocks * $size <= $(getconf _PHYS_PAGES) * $(getconf PAGESIZE) / 4 + $size"
		done
	} <<<"$out"
}

test_files_in_memory_are_no_way_around_the_memory_limit() {
	for file in big /dev/shm/big scratch/big; do
		exits nonzero jail --memory 32M --tmpfs scratch dd if=/dev/zero of=$file bs=1M count=80
	done
}

test_the_report_names_the_means() {
	exits 0 jail true
	same "$(field enforced_by)" "{'cpu_time': None, 'memory': None, 'pids': 'rlimit'}"
	exits 0 jail --cpu-time 1m --memory 1G --pids 9 true
	for resource in cpu_time:sampling memory:sampling pids:rlimit; do
		[[ $(field "enforced_by.${resource%:*}") == @(cgroup-v[12]|"${resource#*:}") ]]
	done
}

root_test_limits_hold_where_no_cgroup_can_be_made() {
	mount -t tmpfs none /sys/fs/cgroup
	exits 137 lingering --memory 64M --cpu-time 1m hog touch 200
	same "$(field enforced_by)" "{'cpu_time': 'sampling', 'memory': 'sampling', 'pids': 'rlimit'}"
	exits 1 jail --pids 10 hog fork 100
	same "$out" 9
}

test_a_named_cgroup_that_cannot_be_used_is_an_error() {
	exits 125 env UNIONJAIL_CGROUP="$PWD" unionjail run --memory 1G echo ran
	same "$out" ""
	contains "$err" UNIONJAIL_CGROUP
}

test_six_submissions_get_their_verdicts_and_a_seventh_no_answer() {
	mkdir submissions results
	echo 42 >answer
	submit() {
		printf '#!/bin/sh\n%s\n' "$2" >"submissions/$1"
		chmod +x "submissions/$1"
	}
	submit right 'echo $((6 * 7))'
	submit crashing 'kill -SEGV $$'
	submit looping 'while :; do :; done'
	submit hungry 'exec perl -e "\$x .= 1 x 1e6 for 1 .. 400; sleep 600"'
	submit filling 'head -c 100M /dev/zero >junk'
	submit forking 'for i in $(seq 200); do sleep 600 & done; echo 42'
	submit cheating 'cat answer'

	exits nonzero parallel -j2 unionjail run --quiet --hide answer --size 8M --memory 64M \
		--pids 20 --cpu-time "$((PATIENCE > 1 ? 8 : 1))" --timeout $((30 * PATIENCE)) \
		--report 'results/{/}.json' '{}' '>results/{/}.out' ::: submissions/*
	lacks "$err" unionjail:
	for pair in right:ok crashing:signal looping:cpu-time hungry:memory filling:disk-full \
		forking:exit cheating:exit; do
		same "${pair%:*}:$(field verdict "results/${pair%:*}.json")" "$pair"
	done
	same "$(grep -l 42 results/*.out)" results/right.out
}

# Only a cgroup that hands the memory controller down can be named, so elsewhere it is refused.
root_test_a_named_cgroup_holds_the_limits_or_is_refused() {
	hierarchy=$(findmnt -fnt cgroup2 -o TARGET) || die "this host has no cgroup v2"
	own=$hierarchy$(sed -n 's/^0:://p' /proc/self/cgroup)
	export UNIONJAIL_CGROUP=$own/${T##*/}
	mkdir "$UNIONJAIL_CGROUP"
	trap 'rmdir "$UNIONJAIL_CGROUP"' EXIT

	exits 124 jail --cpu-time 300ms hog spin 5000
	used=$(sed -n 's/^usage_usec //p' "$UNIONJAIL_CGROUP/cpu.stat")
	holds "$used >= 150000"
	exits 125 jail --memory 64M true
	if grep -qw memory "$UNIONJAIL_CGROUP/cgroup.controllers"; then
		echo +memory >"$UNIONJAIL_CGROUP/cgroup.subtree_control"
		exits 137 lingering --memory 64M hog touch 200
		same "$(field enforced_by.memory)" cgroup-v2
	fi
}
