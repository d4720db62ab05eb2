# shellcheck shell=bash disable=SC2016,SC2154
# --bind and --tmpfs, and the mounts that back --read-only.

test_a_bind_writes_through_and_nothing_else_does() {
	mkdir -m 700 out
	echo old | tee out/gone >single
	script='echo new >out/made; rm out/gone; echo more >>single; echo x >beside'
	unionjail run --quiet sh -c "$script"
	same "$(echo * out/*)" "out single out/gone"
	exits 0 unionjail run --bind out --bind single sh -c "$script"
	same "$(echo * out/* && cat out/made single)" $'out single out/made\nnew\nold\nmore'
	same "$(stat -c %u:%g out/made)" "$(id -u):$(id -g)"
	lacks "$err" out/
}

root_test_roots_files_in_a_users_bound_directory_are_that_users() {
	install -d -m 700 -o "$ORDINARY_ID" -g "$ORDINARY_ID" out
	unionjail run --bind out touch out/made
	same "$(stat -c %u:%g out/made)" "$ORDINARY_ID:$ORDINARY_ID"
}

test_a_tmpfs_is_empty_scratch_and_no_change() {
	mkdir scratch
	echo old >scratch/file
	exits 0 unionjail run --name kept --tmpfs scratch --tmpfs /new/place sh -c '
		ls scratch; echo new | tee scratch/file /new/place/file'
	same "$out$err" new
	same "$(unionjail status kept)" ""
	same "$(unionjail run --name kept cat scratch/file)" old
}

test_mounts_nest_in_any_order() {
	mkdir -p top/out/cache top/other
	unionjail run --tmpfs top/out/cache --bind top/out --tmpfs top sh -c '
		test ! -e top/other && touch top/a top/out/b top/out/cache/c'
	same "$(find top -type f)" top/out/b
	same "$(unionjail run --tmpfs "$T" pwd)" "$PWD"
}

test_a_device_can_be_bound_but_the_jails_own_mounts_cannot_be_replaced() {
	exits 1 unionjail run test -e /dev/fuse
	unionjail run --bind /dev/fuse test -c /dev/fuse
	for path in /dev /dev/pts /proc /proc/sys /sys /; do
		exits 125 unionjail run --bind "$path" true
		exits 125 unionjail run --tmpfs "$path" true
	done
	exits 125 unionjail run --bind absent true
	contains "$err" "$PWD/absent: No such file"
}

test_path_rules_hold_inside_a_bind() {
	mkdir -p ~/.ssh ~/project/deep ~/project/fixed
	echo MARKER | tee ~/.ssh/id_rsa ~/project/deep/a.key >~/project/fixed/file
	unionjail run --name stored sh -c 'echo MARKER >secret' 2>/dev/null
	exits 0 unionjail run --bind ~ --hide "$HOME/**/*.key" --read-only ~/project/fixed sh -c '
		cd; grep -rl MARKER .; echo x >>project/fixed/file; echo x >project/deep/a.key
		mv project/deep project/moved; mv project elsewhere; mv .local .moved; touch made'
	same "$out" ./project/fixed/file
	same "$(cat ~/made ~/project/fixed/file ~/project/deep/a.key)" $'MARKER\nMARKER'
	unionjail status stored
	same "$(unionjail run --bind ~ --allow ~/.ssh cat ~/.ssh/id_rsa)" MARKER
	exits 125 unionjail run --bind ~/.local/state/unionjail true
}

test_opening_a_read_only_path_for_writing_fails_at_once() {
	mkdir -p fixed/out
	touch fixed/file single
	open='import sys; open(sys.argv[1], "r+")'
	for path in fixed/file single; do
		unionjail run python3 -c "$open" "$path"
		for rule in "${path%/*}" /; do
			exits 1 unionjail run --read-only "$rule" python3 -c "$open" "$path"
			contains "$err" "Read-only file system"
		done
	done
	unionjail run --read-only / --bind fixed/out touch fixed/out/made
	test -e fixed/out/made
}

test_mounts_outlast_changes_on_the_host() {
	mkdir -p above/out above/scratch
	unionjail run --bind above/out --tmpfs above/scratch sh -c '
		touch above/scratch/kept above/out/ready
		for i in $(seq 500); do [ -e above/last ] && break; sleep 0.02; done
		touch above/out/late; test -e above/scratch/kept' &
	eventually 10 test -e above/out/ready
	chmod 750 above above/out above/scratch
	touch above above/out above/scratch above/scratch/file above/last
	wait $!
	test -e above/out/late
}
