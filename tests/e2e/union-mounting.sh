# shellcheck shell=bash disable=SC2154
# The ways to start unionfuse, and the mounts that it refuses.
# shellcheck source=tests/union/mounts.sh
. "$PROJECT/tests/union/mounts.sh"

# Each layer has a file of its own, and one that all have.
make_layers() {
	mkdir up work mnt
	for layer; do
		mkdir "$layer"
		echo "$layer" | tee "$layer/common" >"$layer/only-$layer"
	done
}

# Mounted over layers a and b, in that order, with an upper.
takes_changes() {
	same "$(names mnt)" "common only-a only-b"
	same "$(<mnt/common)" a
	echo changed >>mnt/only-b
	rm mnt/common
	same "$(names mnt)" "only-a only-b"
	same "$(<mnt/only-b)" $'b\nchanged'
	same "$(cat a/common b/common b/only-b)" $'a\nb\nb'
}

test_walk_through_runs_as_written() {
	may_mount
	mkdir up sandbox
	mount -t tmpfs -o size=50M,mode=0700 tmpfs up
	echo "test content" >sandbox/one
	touch sandbox/two
	unionfuse -o dirs=up:sandbox=ro sandbox
	echo "overwritten" >sandbox/one
	rm sandbox/two
	same "$(names sandbox) $(<sandbox/one)" "one overwritten"
	umount sandbox
	same "$(names sandbox) $(<sandbox/one)" "one two test content"
	same "$(ls -A up)" $'.wh.two\none'
	same "$(<up/one)" overwritten
	umount up
	same "$(ls -A up)" ""
}

test_overlayfs_spelling_keeps_changes_in_the_upper() {
	may_mount
	make_layers a b
	unionfuse -o lowerdir=a:b,upperdir=up,workdir=work mnt
	takes_changes
	umount mnt
	same "$(<up/only-b)" $'b\nchanged'
	test -e up/.wh.common
}

test_unionfs_spelling_takes_each_form_of_a_branch() {
	may_mount
	make_layers a b
	for branches in up=rw:a=ro:b=ro work:a=ro:b=ro; do
		serve "dirs=$branches"
		takes_changes
		unserve
	done
	same "$(cat up/only-b work/only-b)" $'b\nchanged\nb\nchanged'
}

test_upper_in_memory_is_capped_and_gone_at_unmount() {
	may_mount
	make_layers a b
	for _ in first second; do
		serve lowerdir=a:b,tmpfs=50M
		takes_changes
		same "$(($(stat -f -c '%b * %S' mnt)))" $((50 << 20))
		unserve
	done
}

user_test_each_spelling_mounts_through_fusermount() {
	make_layers a b
	mkdir up2
	for options in lowerdir=a:b,upperdir=up,workdir=work dirs=up2:a=ro:b=ro lowerdir=a:b,tmpfs=50M; do
		unionfuse -o "$options" mnt
		takes_changes
		same "$(stat -c %u mnt/only-b)" "$EUID"
		fusermount3 -u mnt
	done
}

user_test_mount_over_its_own_lower_works_through_fusermount() {
	make_layers a
	serve dirs=up:a=ro a
	rm a/common
	same "$(names a)" only-a
	unserve a
	same "$(names a)" "common only-a"
}

# mount(8) gives its helper a fixed PATH, so the program has to look installed.
test_mount_command_starts_it() {
	may_mount
	make_layers a b
	mount --bind "$PROJECT/build" /usr/local/bin
	mount -t fuse.unionfuse -o "lowerdir=$PWD/a:$PWD/b,upperdir=$PWD/up,workdir=$PWD/work" union mnt
	same "$(findmnt -no FSTYPE mnt)" fuse.unionfuse
	takes_changes
	umount mnt
}

test_union_without_an_upper_is_read_only() {
	may_mount
	make_layers a b
	for options in lowerdir=a:b dirs=a=ro:b=ro; do
		serve "$options"
		same "$(cat mnt/common mnt/only-b)" $'a\nb'
		for change in "touch mnt/new" "rm mnt/common" "chmod 600 mnt/common" "tee mnt/common"; do
			# shellcheck disable=SC2086
			exits 1 $change
			contains "$err" "Read-only file system"
		done
		unserve
	done
}

root_test_allow_other_passes_through_and_permissions_still_hold() {
	make_layers a
	chmod 600 a/only-a
	other=(setpriv --reuid "$ORDINARY_ID" --regid "$ORDINARY_ID" --clear-groups)
	serve_layers a
	exits 1 "${other[@]}" cat mnt/common
	unserve
	serve_layers a allow_other
	same "$("${other[@]}" cat mnt/common)" a
	exits 1 "${other[@]}" cat mnt/only-a
	exits 1 "${other[@]}" rm -f mnt/common
	unserve
}

test_termination_unmounts() {
	may_mount
	make_layers a
	serve_layers a
	echo kept >mnt/new
	kill -TERM "${servers[mnt]}"
	wait "${servers[mnt]}" || true
	exits 1 is_mounted mnt
	same "$(<up/new)" kept
}

test_upper_can_be_mounted_again_right_after_an_unmount() {
	may_mount
	make_layers a
	for round in {1..20}; do
		unionfuse -o lowerdir=a,upperdir=up,workdir=work mnt
		echo "$round" >>mnt/log
		umount mnt
	done
	same "$(<up/log)" "$(seq 20)"
}

# refused OPTIONS CAUSE
refused() {
	mkdir -p other
	exits nonzero unionfuse -o "$1" other
	contains "$err" "$2"
	exits 1 is_mounted other
}

test_upper_in_use_is_refused_by_any_path() {
	may_mount
	make_layers a b
	ln -s up alias
	mkdir work2
	serve_layers a:b
	refused lowerdir=a,upperdir=up,workdir=work2 "in use"
	refused dirs=alias:b=ro "in use"
	takes_changes
	unserve
}

test_upper_that_overlaps_a_lower_is_refused() {
	may_mount
	make_layers a
	mkdir up/inside bound
	mount --bind a bound
	before=$(snapshot .)
	refused dirs=a:a=ro lower
	refused dirs=bound:a=ro lower
	refused dirs=up:up/inside=ro lower
	rmdir other
	same "$(snapshot .)" "$before"
}

test_upper_of_an_unknown_format_is_refused_and_left_alone() {
	may_mount
	make_layers a
	serve_layers a
	chmod 600 mnt/common
	unserve
	version=up/.wh..wh.meta/version
	test -f "$version"
	echo 999 >"$version"
	before=$(snapshot up)
	refused lowerdir=a,upperdir=up,workdir=work format
	same "$(snapshot up)" "$before"
}

test_bad_options_are_refused_by_name() {
	may_mount
	make_layers a
	refused lowerdir=absent absent
	refused lowerdir=a/common a/common
	refused lowerdir=a,upperdir=absent,workdir=work absent
	refused upperdir=up,workdir=work "lower layer"
	refused lowerdir=a,tmpfs=lots lots
	refused lowerdir=a,tmpfs=1M,upperdir=up,workdir=work tmpfs
	refused lowerdir=a,uperdir=up uperdir
	refused dirs=up:a=rw writable
}
