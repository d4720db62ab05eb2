# shellcheck shell=bash disable=SC2016,SC2154
# Each fault is staged in namespaces of the case's own.

# after STAGING: doctor's verdict once that command has run.
after() {
	exits 1 unshare --user --map-root-user --mount sh -c "$1"' && exec unionjail doctor'
}

test_a_sound_host_passes_every_trial() {
	exits 0 unionjail doctor
	same "$(grep -c ' ok$' <<<"$out")" "$(wc -l <<<"$out")"
	for subject in /dev/fuse "user namespaces" /proc seccomp ptrace --memory "whole jail"; do
		contains "$out" "$subject"
	done
}

test_a_missing_fuse_device_is_named_with_its_remedy() {
	after 'mount -t tmpfs none /dev'
	contains "$out" "modprobe fuse"
	contains "$out" "--device /dev/fuse"
}

root_test_a_closed_fuse_device_is_named_with_its_remedy() {
	chmod 600 "$T.dev/fuse"
	exits 1 setpriv --reuid "$ORDINARY_ID" --regid "$ORDINARY_ID" --clear-groups unionjail doctor
	contains "$out" "chmod 666 /dev/fuse"
}

test_blocked_user_namespaces_are_named_once_with_their_remedy() {
	# This setting belongs to the user namespace that the case just made.
	after 'echo 0 >/proc/sys/user/max_user_namespaces'
	same "$(grep -c user.max_user_namespaces <<<"$out")" 1
}

test_a_masked_proc_is_named_with_its_remedy() {
	after 'mount --bind /dev/null /proc/uptime'
	contains "$out" systempaths=unconfined
}

root_test_apparmors_restriction_gets_a_profile_for_this_very_program() {
	mkdir settings
	echo 1 >settings/apparmor_restrict_unprivileged_userns
	mount --bind settings /proc/sys/kernel
	exits 1 strace -f -o /dev/null -e inject=unshare:error=EPERM -E ASAN_OPTIONS=detect_leaks=0 \
		unionjail doctor
	command=$(grep -o "echo 'abi[^|]*" <<<"$out")
	same "$(sh -c "$command")" \
		"abi <abi/4.0>, profile unionjail \"$PROJECT/build/unionjail\" flags=(unconfined) { userns, }"
	contains "$out" "A process has one tracer"
}
