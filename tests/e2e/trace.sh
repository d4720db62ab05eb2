# shellcheck shell=bash disable=SC2016,SC2154
# --trace, --log and --log-format: what the log says, whatever the program does.

# traced OPTION... COMMAND...: leaves the log in $log.
traced() {
	exits 0 unionjail run --quiet --log "$T/log" "$@"
	log=$(<"$T/log")
}

# json_log PYTHON: runs it with the log's entries in `calls`.
json_log() {
	python3 -c 'import json, sys
calls = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
exec(sys.argv[2])' "$T/log" "$1"
}

test_the_log_agrees_with_strace_on_over_sixty_calls() {
	unionjail run --quiet --trace --log "$T/text" many-calls
	unionjail run --quiet --trace --log "$T/json" --log-format json many-calls
	strace -o "$T/strace" many-calls
	local count
	count=$("$PROJECT/tests/tools/compare-traces" "$T/strace" "$T/text" "$T/json")
	((count >= 60)) || die "only $count different calls"

	sed -i 's/"hard link"/"soft link"/' "$T/text"
	exits 1 "$PROJECT/tests/tools/compare-traces" "$T/strace" "$T/text" "$T/json"
}

test_arguments_read_as_people_write_them() {
	traced --trace many-calls
	contains "$log" 'openat(AT_FDCWD, "file", O_WRONLY|O_CREAT|O_EXCL, 0644) = 3'
	contains "$log" 'mkdirat(AT_FDCWD, "dir", 0750) = -1 EEXIST (File exists)'
	contains "$log" 'read(3, "hellohe", 7) = 7'
	contains "$log" 'fstat(3, {mode=S_IFREG|0600, size=15}) = 0'
	contains "$log" '{family=AF_UNIX, address="socket"}'
	contains "$log" 'execve("absent", ["hello", "ello"], NULL) = -1 ENOENT'
	contains "$log" 'rt_sigprocmask(SIG_BLOCK, [SIGUSR1], NULL, 8) = 0'
	contains "$log" 'exit_group(0) = ?'
}

test_a_call_without_a_name_shows_its_number_and_raw_arguments() {
	traced --trace syscall 999 1 0x22
	contains "$log" 'syscall_999(0x1, 0x22, 0, 0, 0, 0) = -1 ENOSYS'
}

test_only_the_calls_asked_for_are_logged_and_on_standard_error() {
	exits 0 unionjail run --quiet --trace=mkdir,uname sh -c 'mkdir d; uname'
	same "$out" Linux
	same "$(grep -cv 'mkdir\|uname' <<<"$err")" 0
	same "$(wc -l <<<"$err")" 2
	exits 0 unionjail run --quiet sh -c 'mkdir d; uname'
	same "$err" ""
}

test_a_line_comes_before_the_complaint_that_it_explains() {
	exits 1 unionjail run --trace=open cat absent
	[[ $err == *'"absent", O_RDONLY) = -1 ENOENT'*'cat: '* ]] || die "out of order: $err"
}

test_the_log_is_up_to_date_while_the_program_is_idle() {
	mkfifo "$T/input"
	unionjail run --quiet --trace=chdir --log "$T/log" sh -c 'cd /usr; read -r _' <>"$T/input" &
	eventually 20 grep -qs 'chdir("/usr") = 0' "$T/log"
	echo >"$T/input"
	wait $!
}

test_a_log_that_cannot_be_written_is_reported_and_the_program_goes_on() {
	exits 0 unionjail run --trace --log /dev/full echo finished
	same "$out" finished
	contains "$err" "trace is incomplete: No space left"
}

test_pids_are_those_that_the_program_sees() {
	traced --trace=chdir sh -c 'sh -c "cd /usr; echo \$\$"; true'
	same "$log" "[pid $out] chdir(\"/usr\") = 0"
}

test_no_call_of_two_hundred_threads_is_lost() {
	traced --trace --log-format json hard-to-trace threads
	json_log '
rounds = {}
for call in calls:
    if call["call"] == "chdir":
        pid, tid, number = map(int, call["args"][0].split("-"))
        assert (pid, tid, "ENOENT") == (call["pid"], call["tid"], call["error"]), call
        rounds.setdefault(tid, []).append(number)
assert list(rounds.values()) == [list(range(50))] * 200
assert sum(call["call"] == "exit" for call in calls) == 200'
}

test_no_call_of_a_parallel_build_is_lost() {
	local i
	for i in {1..6}; do echo "int f$i(void) { return $i; }" >"f$i.c"; done
	echo 'int f1(void), f6(void); int main(void) { return f1() + f6() != 7; }' >main.c
	printf 'main: main.o %s\n\t%s\n' "$(echo f{1..6}.o)" \
		'cc -o main $^ && ./main && echo right' >Makefile
	traced --trace --log-format json make -s -j2
	same "$out" right

	# The calls whose number depends on neither timing nor the filesystem.
	strace -f -o "$T/strace" make -s -j2 >/dev/null
	for i in execve exit_group openat unlink arch_prctl; do
		same "$i $(json_log "print(sum(call['call'] == '$i' for call in calls))")" \
			"$i $(grep -c "^[0-9]* *$i(" "$T/strace")"
	done
}

test_a_thread_can_execute_a_program() {
	traced --trace --log-format json hard-to-trace exec-from-thread /bin/echo
	same "$out" executed
	json_log '
second = [call for call in calls if call["call"] == "execve"][1]
assert second["args"][0] == "/bin/echo" and second["result"] == 0, second
assert second["tid"] != second["pid"] == calls[-1]["tid"], calls[-1]'
}

test_a_stopped_process_stays_stopped_until_it_is_continued() {
	traced --trace hard-to-trace group-stop
	contains "$log" '{stopped=SIGSTOP}'
	traced --watch hard-to-trace group-stop
}

test_an_interrupted_call_restarts() {
	traced --trace=read hard-to-trace restart
	contains "$log" '= ? ERESTARTSYS'
	contains "$(tail -n 1 <<<"$log")" '"x", 1) = 1'
}

test_no_signal_of_a_storm_is_lost() {
	touch file
	traced --trace --redirect absent=file hard-to-trace storm absent
	same "$(grep -c rt_sigreturn "$T/log")" 2000
}

test_tasks_may_vanish_at_any_moment() {
	touch file
	traced --trace --log-format json --root --redirect absent=file hard-to-trace vanish absent
	json_log 'assert sum(call["call"] == "kill" for call in calls) == 100'
}

test_busy_threads_do_not_starve_another() {
	exits 0 timeout -s KILL 60 unionjail run --trace=getppid --log /dev/null hard-to-trace crowd
}

test_unreadable_and_unterminated_memory_shows_as_an_address() {
	traced --trace --watch --redirect old=new hard-to-trace bad-memory
	same "$(grep -c 'chdir(0x[0-9a-f]*) = -1 EFAULT' "$T/log")" 2
	contains "$log" 'aaaa"...) = -1 ENAMETOOLONG'
	contains "$log" 'chdir("aaa") = -1 ENOENT'
}

test_a_path_in_a_page_that_was_never_touched_is_read() {
	printf 'a cold path\0' >file
	traced --trace=chdir hard-to-trace cold-page file
	contains "$log" 'chdir("a cold path")'
}

test_control_characters_reach_no_log_unescaped() {
	local name=$'a\e[2J\r\n\x7f\xc2\x9b\xe2\x80\xae\xff"\\é' format
	for format in text json; do
		traced --trace --log-format "$format" syscall mkdirat cwd "$name" 0700 , \
			symlinkat "$name" cwd link , readlinkat cwd link buffer 99 , write -1 "$name" 18
		same "$(LC_ALL=C tr -d ' -~\n' <"$T/log" | sed s/é//g)" ""
		[[ $format == json ]] ||
			contains "$log" '"a\x1b[2J\r\n\x7f\xc2\x9b\xe2\x80\xae\xff\"\\é", 0700) = 0'
	done
	json_log '
made = next(call for call in calls if call["call"] == "mkdirat")
assert made["args"][1] == "a\x1b[2J\r\n\x7f\x9b\u202e\\xff\"\\é", made'
}

test_control_characters_reach_no_summary_unescaped() {
	cp /bin/true $'\e[2Jprogram'
	exits 0 unionjail run --watch $'./\e[2Jprogram'
	contains "$err" '\x1b[2Jprogram'
	lacks "$err" $'\e[2J'
}

test_the_jail_dies_with_its_tracer() {
	mkdir "$T/shared"
	unionjail run --bind "$T/shared" --trace=flock --log /dev/null \
		flock "$T/shared/lock" sh -c 'touch "$0/held"; sleep 100' "$T/shared" &
	eventually 20 test -e "$T/shared/held"
	exits 1 flock -n "$T/shared/lock" true
	kill -KILL $!
	eventually 20 flock -n "$T/shared/lock" true
}
