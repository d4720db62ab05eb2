# shellcheck shell=bash disable=SC2016,SC2154,SC2317
# However a run ends, no process and no mount remains, and nothing hangs.

# All of ours and of the program's have the case's directory among their arguments.
nothing_remains() {
	! pgrep -f -- "$T/mark" >/dev/null
}

# busy_jail OPTION...: sets $supervisor.
busy_jail() {
	rm -f "$T/log"
	unionjail run "$@" sh -c '
		setsid sh -c "trap \"\" TERM HUP; sleep 600; :" "$0" &
		echo ready; for i in $(seq 100000); do cat /etc/passwd >copy$((i % 9)); done' "$T/mark" \
		>"$T/log" 2>"$T/errors" &
	supervisor=$!
	eventually 10 test -s "$T/log"
}

test_a_normal_exit_takes_the_background_with_it() {
	mounts=$(</proc/self/mountinfo)
	unionjail run sh -c 'setsid sh -c "sleep 600; :" "$0" & sh -c "kill -STOP \$\$" "$0" &' "$T/mark"
	nothing_remains
	same "$(</proc/self/mountinfo)" "$mounts"
}

test_killing_any_one_of_our_processes_ends_the_rest() {
	mounts=$(</proc/self/mountinfo)
	for option in --quiet --trace=openat; do
		for victim in supervisor server init; do
			busy_jail "$option"
			case $victim in
			supervisor) pid=$supervisor status=137 ;;
			server) pid=$(pgrep -o -P "$supervisor") status=125 ;;
			init) pid=$(pgrep -n -P "$supervisor") status=125 ;;
			esac
			kill -9 "$pid"
			exits "$status" wait "$supervisor"
			[[ $victim == supervisor ]] || contains "$(tail -1 "$T/errors")" "$victim ended unexpectedly"
			eventually 10 nothing_remains
		done
	done
	same "$(</proc/self/mountinfo)" "$mounts"
	same "$(ls -A)" ""
}

test_a_kill_at_any_moment_of_the_start_leaves_nothing() {
	python3 - "$(scaled 150 2000)" "${SEED:-1}" <<-'END'
		import os, random, signal, subprocess, sys, time
		random.seed(sys.argv[2])
		for _ in range(int(sys.argv[1])):
		    run = subprocess.Popen(["unionjail", "run", "--watch", "sh", "-c", "sleep 600; :",
		                            os.environ["T"] + "/mark"], stderr=subprocess.DEVNULL)
		    time.sleep(random.random() ** 2 / 100)
		    ours = [run.pid, *open(f"/proc/{run.pid}/task/{run.pid}/children").read().split()]
		    try:
		        os.kill(int(random.choice(ours)), signal.SIGKILL)
		    except ProcessLookupError:
		        pass
		    run.terminate()
		    run.wait(60)
	END
	eventually 10 nothing_remains
}

test_a_time_limit_holds_even_if_the_server_hangs() {
	busy_jail --timeout 2
	kill -STOP "$(pgrep -o -P "$supervisor")"
	exits 124 wait "$supervisor"
	nothing_remains
}

test_an_idle_jail_does_not_wake_up() {
	unionjail run sh -c 'echo ready; exec sleep 600' >"$T/log" &
	eventually 10 test -s "$T/log"
	init=$(pgrep -n -P $!)
	wakings() { cat "/proc/$1/task/"*/status "/proc/$init/status" | grep ctxt_switches; }
	at_rest() {
		local before
		before=$(wakings "$1") && sleep 1 && [[ $(wakings "$1") == "$before" ]]
	}
	eventually 10 at_rest $!
	kill $!
}
