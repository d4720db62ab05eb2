# shellcheck shell=bash disable=SC2016,SC2054,SC2154
# --deny, --kill, --fake, --set-arg, --redirect, --only and --watch. Each has its control.

jailed() {
	unionjail run --quiet "$@"
}

# gives EXPECTED OPTION... COMMAND...: when the filter acts alone, and when the tracer does.
gives() {
	same "$(jailed "${@:2}")" "$1"
	same "$(jailed --trace --log /dev/null "${@:2}")" "$1"
}

test_deny_makes_rm_fail_in_a_grandchild() {
	touch file
	local script='sh -c "rm file; true"; ls'
	exits 0 jailed --deny unlinkat,unlink:EACCES sh -c "$script"
	contains "$err" "Permission denied"
	same "$out" file
	same "$(jailed sh -c "$script")" ""
}

test_watch_names_the_refused_call_the_programs_and_the_address() {
	touch file
	local script='sh -c "rm file; true"; bash -c "echo >/dev/tcp/127.0.0.1/4567"; true'
	exits 0 unionjail run --deny unlinkat,unlink:EACCES --watch sh -c "exec 2>&-; $script"
	contains "$err" unlinkat
	contains "$err" bin/rm
	contains "$err" bin/bash
	contains "$err" 127.0.0.1:4567
	exits 0 unionjail run --deny unlinkat,unlink:EACCES sh -c "exec 2>&-; $script"
	lacks "$err" bin/rm
	lacks "$err" 4567
}

test_watch_names_where_datagrams_go() {
	exits 0 unionjail run --watch python3 -c 'import socket
sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
sender.sendto(b"x", ("127.0.0.1", 4001))
sender.sendmsg([b"x"], [], 0, ("127.0.0.1", 4002))
socket.socket(socket.AF_UNIX).connect_ex("\0invented")'
	contains "$err" 127.0.0.1:4001
	contains "$err" 127.0.0.1:4002
	contains "$err" @invented
}

test_deny_fails_with_eperm_or_the_errno_given() {
	gives 0 syscall uname buffer
	gives EPERM --deny uname syscall uname buffer
	gives "EACCES EACCES" --deny ' UNAME , Sysinfo : eacces' syscall uname buffer , sysinfo buffer
	gives ENOENT --deny uname:2 syscall uname buffer
}

test_a_rule_covers_the_calls_that_do_the_same_job() {
	touch file
	local opens=(syscall openat2 cwd file buffer 24)
	gives 3 "${opens[@]}"
	gives 3 --deny =open "${opens[@]}"
	gives EPERM --deny '=openat2' "${opens[@]}"
	exits 127 jailed --deny open "${opens[@]}"
	gives "EPERM EPERM 3" --deny creat "${opens[@]}" , openat cwd new 0100 , openat cwd file 0
	exits 1 jailed --deny unlink rm file
	exits 1 jailed --deny rename mv file other
	exits 1 jailed --deny chmod chmod 600 file
	jailed --deny =unlink sh -c 'chmod 600 file; mv file other; rm other'
}

test_unlink_and_rmdir_are_two_jobs_of_unlinkat() {
	touch file
	mkdir dir
	local both=(syscall unlinkat cwd file 0 , unlinkat cwd dir 0x200)
	gives "0 0" "${both[@]}"
	gives "EPERM 0" --deny unlink "${both[@]}"
	gives "0 EPERM" --deny rmdir "${both[@]}"
	gives "EPERM EPERM" --deny unlinkat "${both[@]}"
}

test_denying_fork_leaves_threads_alone() {
	local program='import os, threading
def attempt(action):
    try:
        action()
        return "yes"
    except (OSError, RuntimeError):
        return "no"
print(attempt(threading.Thread().start), attempt(lambda: os.fork() or os._exit(0)),
      attempt(lambda: os.posix_spawn("/bin/true", ["true"], {})))'
	gives "yes yes yes" python3 -c "$program"
	gives "yes no no" --deny fork python3 -c "$program"
	gives "no no no" --deny clone3 python3 -c "$program"
}

test_a_refusal_also_closes_the_detours() {
	echo text >file
	local copy=(syscall openat cwd file 0 , openat cwd /dev/null 1 , sendfile 4 3 0 5)
	gives "3 4 5" "${copy[@]}"
	exits nonzero jailed --deny write cat file
	same "$out" ""
	jailed --deny write --trace=sendfile --log "$T/log" "${copy[@]}"
	contains "$(<"$T/log")" "= -1 EPERM"
	# A send with MSG_FASTOPEN connects.
	local sends=(syscall sendto -1 x 1 0 , sendto -1 x 1 0x20000000)
	gives "EBADF EBADF" "${sends[@]}"
	gives "EBADF EPERM" --deny connect "${sends[@]}"
}

test_the_closer_rule_wins_and_then_the_later() {
	local both=(syscall socket 1 1 0 , socketpair 1 1 0 buffer)
	gives "3 0" "${both[@]}"
	gives "77 EPERM" --fake socket:77 --deny @net "${both[@]}"
	gives "EPERM 0" --deny '@net,!socketpair' "${both[@]}"
	gives "EDOM 0" --deny socket:EIO --deny socket:EDOM "${both[@]}"
}

test_denying_the_network_does_not_make_bash_read_its_start_up_file() {
	echo 'echo read it' >~/.bashrc
	same "$(jailed --deny @net bash -c :)" ""
	same "$(jailed --deny getpeername bash -c :)" "read it"
}

test_no_rule_stops_the_command_from_starting() {
	exits 0 jailed --deny execve sh -c 'echo started; /bin/true || echo refused'
	same "$out" $'started\nrefused'
	same "$(jailed --kill @process echo started)" started
	same "$(jailed --fake execve:0 echo started)" started

	echo 'int main(void) { return 42; }' | cc -static -x c -o static -
	exits 42 jailed --deny '@all,!@memory,!arch_prctl' ./static
}

test_no_rule_hides_why_the_command_did_not_start() {
	touch plain
	local rule
	for rule in --deny=@all --kill=@all --deny=write --deny=@file --deny=@net --deny=@memory \
		--only=read --fake=@all:0; do
		exits 127 unionjail run "$rule" no-such-command
		contains "$err" no-such-command
		exits 126 unionjail run "$rule" ./plain
		contains "$err" "Permission denied"
	done
}

test_kill_ends_the_whole_jail_before_the_call() {
	local script='(sleep 0.5; echo sibling) & sh -c "mkdir made; echo child"; wait; echo parent'
	same "$(jailed sh -c "$script" | sort | xargs)" "child parent sibling"
	exits 137 unionjail run --kill mkdir --report "$T/report" sh -c "${script/0.5/60}"
	same "$out" ""
	contains "$err" mkdir
	lacks "$err" made
	contains "$(<"$T/report")" '"rule"'
}

test_fake_returns_the_value_and_does_not_make_the_call() {
	touch file
	gives "$(id -u)" syscall getuid
	gives 1234 --fake getuid:1234 syscall getuid
	gives 4886718345 --fake getuid:0x123456789 syscall getuid
	gives ENOENT --fake getuid:-ENOENT syscall getuid
	gives "" sh -c 'rm file && ls'
	gives file --fake unlink:0 sh -c 'rm file && ls'
}

test_a_rule_reaches_the_calls_that_the_vdso_would_answer() {
	exits 0 jailed --trace=@time sh -c 'date; true'
	contains "$err" 'clock_gettime(CLOCK_REALTIME, {tv_sec='
	exits nonzero jailed --deny clock_gettime python3 -c 'import time; time.monotonic()'
	jailed python3 -c 'import time; time.monotonic()'
}

test_set_arg_rewrites_the_argument_wherever_the_family_has_it() {
	local make=(sh -c 'syscall mkdirat cwd dir 0755 >/dev/null; stat -c %a dir')
	gives 755 "${make[@]}"
	gives 700 --set-arg mkdirat:3=0700 "${make[@]}"
	gives 711 --set-arg mkdir:2=0711 "${make[@]}"
	exits 7 jailed --set-arg exit_group:1=7 true
}

test_set_arg_says_when_a_call_of_the_family_lacks_the_argument() {
	touch file
	exits 0 unionjail run --set-arg open:2=0 syscall openat2 cwd file buffer 24
	contains "$err" "did not apply to openat2"
	exits 0 unionjail run --set-arg open:2=0 syscall openat cwd file 0
	same "$err" ""
}

test_a_rewritten_call_is_judged_again() {
	mkdir dir
	gives 0 --set-arg unlinkat:3=0x200 syscall unlinkat cwd dir 0
	gives EPERM --set-arg unlinkat:3=0x200 --deny rmdir syscall unlinkat cwd dir 0
	gives 0 syscall unshare 0
	gives EPERM --set-arg unshare:1=0x10000000 syscall unshare 0
}

test_the_program_finds_its_registers_as_it_left_them() {
	touch file
	exits 1 jailed hard-to-trace registers absent
	jailed --redirect absent=file --set-arg faccessat:3=4 hard-to-trace registers absent
}

test_redirect_takes_a_longer_path_however_the_old_one_is_spelled() {
	local long
	long=$PWD/$(printf 'a-much-longer-name-%s/' {1..100})new
	mkdir -p "${long%/*}" sub
	echo old >old
	echo other >older
	echo new >"$long"
	local script='cat old ./old "$PWD//old" older; cd sub; cat ../old'
	gives $'old\nold\nold\nother\nold' sh -c "$script"
	gives $'new\nnew\nnew\nother\nnew' --redirect "old=$long" sh -c "$script"
}

test_redirect_moves_a_whole_tree_for_every_kind_of_call() {
	mkdir -p new/sub
	local script='echo x >old/a; mv old/a old/sub/b; ln old/sub/b old/c; rm old/sub/b'
	same "$(jailed --redirect "$PWD/old/=new" sh -c "$script; find old new" | sort | xargs)" \
		"new new/c new/sub old old/c old/sub"
	same "$(jailed --redirect 'new=new/sub' sh -c 'touch new/a; find new | xargs')" "new new/a"
	same "$(jailed --redirect /bin/false=/bin/echo sh -c '/bin/false other')" other
}

test_redirect_is_safe_with_threads() {
	local i
	mkdir a-longer-name
	for i in {0..7}; do echo "$i" >"a-longer-name/$i"; done
	exits 1 jailed hard-to-trace own-files d
	jailed --redirect d=a-longer-name hard-to-trace own-files d
}

test_redirect_does_not_make_a_spawning_parent_grow() {
	exits 1 jailed hard-to-trace spawn /absent
	jailed --redirect /absent=/bin/true hard-to-trace spawn /absent
}

test_redirect_past_the_longest_path_fails_the_call() {
	gives ENAMETOOLONG --redirect "d=$(printf '/a%.0s' {1..2040})" \
		syscall openat cwd d/a-name-that-does-not-fit 0
}

test_only_refuses_every_other_call_and_survives_signals_and_threads() {
	local basics=open,stat,read,pread64,write,access,prlimit64
	gives "0 EPERM" --only "$basics,uname" syscall uname buffer , sysinfo buffer
	gives "0 0" --only "$basics,uname" --only sysinfo syscall uname buffer , sysinfo buffer
	jailed --only "$basics,pipe,rt_sigaction,setitimer" hard-to-trace restart
	jailed --only "$basics,clone,rt_sigaction,chdir" hard-to-trace threads
}

test_a_mistyped_rule_names_the_nearest_valid_word() {
	exits 125 unionjail run --deny unlnik true
	contains "$err" "'unlink'"
	exits 125 unionjail run --deny unlink:EACCESS true
	contains "$err" "'EACCES'"
	exits 125 unionjail run --trace=@flie true
	contains "$err" "'@file'"
}
