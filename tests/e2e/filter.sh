# shellcheck shell=bash disable=SC2016,SC2054,SC2154
# What every jail refuses, and the known ways round a filter or a tracer. The control for each is
# the same probe outside the jail, or without the rule.

# refused EXPECTED COMMAND...: the filter refuses alone, and the tracer agrees when it sees the call.
refused() {
	local options
	for options in "" --watch "--trace --log /dev/null"; do
		# shellcheck disable=SC2086
		same "$options: $(unionjail run --quiet $options "${@:2}" | xargs)" "$options: $1"
	done
}

test_terminal_injection_is_refused_whatever_the_upper_bits() {
	refused "EPERM EPERM EPERM EPERM 0" side-step inject
	lacks "$(side-step inject)" EPERM
}

test_no_user_namespace_can_be_made() {
	refused "EPERM EPERM EPERM" side-step user-namespace
	same "$(side-step user-namespace | xargs)" "ok ok ok"
}

test_mounts_and_other_namespaces_are_out_of_reach() {
	# Arguments that the kernel rejects before it asks for privilege.
	local calls=(syscall mount 1 1 1 , setns -1 , chroot 1)
	refused "EPERM EPERM EPERM" "${calls[@]}"
	same "$("${calls[@]}")" "EFAULT EBADF EFAULT"
}

test_clone3_is_absent_and_threads_still_start() {
	refused ENOSYS syscall clone3 0 0
	same "$(syscall clone3 0 0)" EINVAL
	unionjail run hard-to-trace threads
}

test_io_uring_is_absent() {
	local calls=(syscall io_uring_setup 0 0 , io_uring_enter -1 , io_uring_register -1)
	refused "ENOSYS ENOSYS ENOSYS" "${calls[@]}"
	lacks "$("${calls[@]}")" ENOSYS
}

test_calls_newer_than_the_table_are_absent() {
	refused "ENOSYS ENOSYS ENOSYS" syscall 470 -1 -1 -1 -1 , 471 -1 , 600
}

test_only_four_socket_families_exist() {
	local family calls=() expected=()
	for family in {3..9} {11..15} {17..46} $((1 << 32 | 17)) $((1 << 32 | 3)); do
		calls+=(socket "$family" 2 0 ",")
		expected+=(EAFNOSUPPORT)
	done
	refused "${expected[*]} 3 4 5" syscall "${calls[@]}" socket 1 2 0 , socket 2 2 0 , socket 16 2 0
	lacks "$(syscall socket 17 2 0)" EAFNOSUPPORT
}

test_the_callers_keys_cannot_be_found() {
	same "$(side-step with-key unionjail run side-step find-key | xargs)" "EPERM EPERM"
	same "$(side-step with-key side-step find-key | xargs)" "ok ok"
}

test_a_program_cannot_install_a_listener() {
	refused "EPERM EPERM" side-step listener
	contains "$(side-step listener)" ok
}

test_a_programs_own_filter_does_not_lift_a_rule() {
	local way
	for way in own-trace own-allow; do
		refused EACCES --deny getppid:EACCES side-step "$way"
		exits 137 unionjail run --kill getppid side-step "$way"
	done
	same "$(side-step own-allow)" ok
}

test_a_programs_own_filter_works_as_it_does_outside() {
	same "$(unionjail run --quiet --watch side-step own-trace)" "$(side-step own-trace)"
	refused EDOM side-step own-errno
	refused EDOM --kill getppid side-step own-errno
}

test_no_child_escapes_the_tracer() {
	exits 0 unionjail run --watch side-step untraced
	same "$out" EPERM
	exits 0 unionjail run --watch syscall ptrace 0
	same "$out" EPERM
	contains "$err" "could not use ptrace"
	same "$(unionjail run side-step untraced)" ok
}

test_the_jails_first_process_cannot_be_traced() {
	# PTRACE_SEIZE, which stops nothing.
	same "$(unionjail run syscall ptrace 0x4206 1)" EPERM
	same "$(unionjail run sh -c 'sleep 60 & exec syscall ptrace 0x4206 $!')" 0
}

test_changing_an_argument_in_memory_does_not_lift_a_rule() {
	refused EPERM --deny mkdir side-step race
	refused ok side-step race
}

test_32_bit_calls_end_the_process_with_a_message() {
	[[ $(uname -m) == x86_64 ]] || {
		echo "skipped: only x86-64 lets a 64-bit program make 32-bit calls"
		return
	}
	local abi
	for abi in i386 x32; do
		same "$(side-step "$abi")" survived
		exits 159 unionjail run side-step "$abi"
		same "$out" ""
		contains "$err" 32-bit
		exits 0 unionjail run --watch sh -c "side-step $abi; true"
		same "$out" ""
		contains "$err" 32-bit
	done
}

test_a_debugger_works_under_rules_that_need_no_tracer() {
	exits 0 unionjail run --deny unlink,@net --fake sync:0 strace -e trace=uname uname
	contains "$err" 'uname({'
	exits nonzero unionjail run --kill unlink strace -e trace=uname uname
	contains "$err" "could not use ptrace"
}

test_the_leak_check_works_under_rules_that_need_no_tracer() {
	printf '#include <stdlib.h>\nint main(void) { for (int i = 0; i < 9; i++) malloc(7); }' |
		cc -w -fsanitize=address -x c -o leaks -
	exits 1 unionjail run --deny @net ./leaks
	contains "$err" "detected memory leaks"
	exits 1 unionjail run --report "$T/report" ./leaks
	contains "$err" "detected memory leaks"
	exits nonzero unionjail run --watch ./leaks
	contains "$err" "detect_leaks=0"
}
