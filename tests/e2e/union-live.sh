# shellcheck shell=bash disable=SC2119
# The base changes under a mounted union, or stops answering.
# shellcheck source=tests/union/mounts.sh
. "$PROJECT/tests/union/mounts.sh"

# The kernel has cached every name, listing, attribute and page, when this returns.
warm_up() {
	for _ in 1 2; do snapshot mnt >/dev/null; done
}

is_stopped() {
	! grep -qv ') T ' "/proc/$1"/task/*/stat
}

stop_server() {
	kill -STOP "${servers[$1]}"
	eventually 20 is_stopped "${servers[$1]}"
}

# The promise is one second, so the view is taken once, after that long.
a_second_later() {
	sleep "$PATIENCE"
}

shows_the_base() {
	a_second_later
	same "$(snapshot mnt)" "$(snapshot base)"
}

test_host_edits_show_within_a_second() {
	may_mount
	mkdir -p base/d/{gone,moved,to-file}
	for name in grown same-size same-time cut replaced removed chmod to-dir linked gone/f moved/f; do
		echo "old $name" >"base/d/$name"
	done
	ln -s old base/d/link
	serve_layers
	warm_up
	(
		cd base/d || exit
		echo more >>grown
		printf NEW 1<>same-size
		touch -r same-time "$T/stamp" && printf NEW 1<>same-time && touch -r "$T/stamp" same-time
		truncate -s 2 cut
		echo "NEW replaced" >new && touch -r replaced new && mv new replaced
		rm -r removed gone to-dir to-file
		mkdir -p to-dir created/deep
		echo new | tee to-file created/deep/f >added
		chmod 600 chmod
		ln linked linked2
		ln -sfn new link
		mv moved renamed
	)
	shows_the_base
	unserve
}

test_name_that_was_absent_appears_within_a_second() {
	may_mount
	mkdir -p base/d lower
	serve_layers base:lower
	for name in f d/f e/f deep; do exits 1 cat "mnt/$name"; done
	mkdir base/e lower/d
	echo new | tee base/{f,d/f,e/f} lower/d/g >lower/deep
	a_second_later
	same "$(cat mnt/{f,d/f,e/f,deep,d/g} | uniq -c | xargs)" "5 new"
	unserve
}

test_repeated_saves_of_an_editor_keep_showing() {
	may_mount
	mkdir -p base/d
	echo 0 >base/d/f
	serve_layers
	for round in 1 2 3; do
		warm_up
		rm -r base/d && mkdir base/d
		echo "$round" >base/d/f~ && mv base/d/f~ base/d/f
		shows_the_base
	done
	unserve
}

test_host_edits_show_in_directories_that_the_jail_changed_or_moved() {
	may_mount
	mkdir -p base/{edited,moved}
	echo old | tee base/{edited,moved}/{theirs,ours,deleted,removed} >/dev/null
	serve_layers
	mv mnt/moved mnt/renamed
	echo jail | tee mnt/{edited,renamed}/ours >/dev/null
	rm mnt/{edited,renamed}/deleted
	warm_up
	echo host | tee base/{edited,moved}/{theirs,ours,deleted,added} >/dev/null
	rm base/{edited,moved}/removed
	a_second_later
	for directory in edited renamed; do
		same "$(cd "mnt/$directory" && grep . -- * | xargs)" "added:host ours:jail theirs:host"
	done
	unserve
}

test_changes_of_the_jail_outlive_their_base() {
	may_mount
	mkdir -p base/d
	echo old | tee base/d/{ours,theirs} >/dev/null
	serve_layers
	echo more >>mnt/d/ours
	warm_up
	rm -r base/d
	a_second_later
	same "$(names mnt) $(<mnt/d/ours)" $'d d/ours old\nmore'
	unserve
}

# The host's new file is likely to get the inode number of the one that it deleted.
test_new_host_file_is_not_taken_for_one_that_the_jail_changed() {
	may_mount
	mkdir base
	echo old >base/a
	ln base/a base/b
	serve_layers
	echo more >>mnt/a
	rm base/a base/b
	echo new | tee base/{c,d} >/dev/null
	ln base/c base/e
	a_second_later
	same "$(cd mnt && grep . -- * | xargs)" "a:old a:more c:new d:new e:new"
	unserve
}

# As when the host upgrades a library under a running program.
test_file_in_use_keeps_its_contents_when_the_host_replaces_or_removes_it() {
	may_mount
	mkdir base
	head -c 4M /dev/urandom | tee base/{replaced,removed} >old
	serve_layers
	exec 3<mnt/replaced 4<mnt/removed
	dd bs=1 count=1 status=none of=replaced <&3
	dd bs=1 count=1 status=none of=removed <&4
	head -c 3M /dev/urandom >base/new
	mv base/new base/replaced
	rm base/removed
	shows_the_base
	cat <&3 >>replaced
	cat <&4 >>removed
	exec 3<&- 4<&-
	cmp old replaced
	cmp old removed
	unserve
}

test_reader_follows_a_file_that_the_host_appends_to() {
	may_mount
	mkdir base
	echo one >base/log
	serve_layers
	exec 3<mnt/log
	same "$(cat <&3)" one
	echo two >>base/log
	a_second_later
	same "$(cat <&3)" two
	exec 3<&-
	unserve
}

test_working_directory_stays_live_when_the_host_renames_it() {
	may_mount
	mkdir -p base/project/src
	echo old >base/project/src/f
	serve_layers
	(
		cd mnt/project/src || exit
		same "$(cat f)" old
		mv "$T/work/base/project" "$T/work/base/renamed"
		echo new >"$T/work/base/renamed/src/g"
		a_second_later
		same "$(ls "$T/work/mnt")" renamed
		same "$(cat f g)" $'old\nnew'
	)
	unserve
}

test_first_write_builds_on_the_hosts_latest_version() {
	may_mount
	mkdir base
	echo one | tee base/{edited,replaced} >/dev/null
	serve_layers
	warm_up
	echo two >>base/edited
	printf 'one\ntwo\n' >new && mv new base/replaced
	a_second_later
	echo three | tee -a mnt/{edited,replaced} >/dev/null
	same "$(cat mnt/edited mnt/replaced | xargs)" "one two three one two three"
	unserve
}

test_edit_through_a_link_outside_the_base_shows_within_a_second() {
	may_mount
	mkdir base
	echo old >base/f
	ln base/f outside
	serve_layers
	warm_up
	echo NEW >outside
	shows_the_base
	unserve
}

shows_files() {
	(($(find mnt -type f | wc -l) == $1))
}

test_host_edits_show_when_thousands_come_at_once() {
	may_mount
	mkdir -p base/{1..30}
	serve_layers
	warm_up
	# More events than inotify queues, while nobody reads them.
	stop_server mnt
	printf '%s\n' base/{1..30}/{1..300} | xargs touch
	kill -CONT "${servers[mnt]}"
	eventually 20 shows_files 9000
	unserve
}

# No change to a FUSE filesystem's own source raises an inotify event in it.
test_base_on_a_filesystem_without_change_events_is_live_too() {
	may_mount
	mkdir source
	echo old >source/f
	serve lowerdir=source base
	serve_layers
	warm_up
	echo NEW | tee source/f >source/added
	a_second_later
	shows_the_base
	unserve
	unserve base
}

# base/slow and base/d/stuck come from a second server, which the case stops.
serve_with_a_slow_part() {
	mkdir -p source base/d
	for name in {1..40}; do echo "slow $name" >"source/$name"; done
	head -c 8M /dev/urandom >source/big
	echo old | tee base/d/{stuck,edited,removed,read} >/dev/null
	serve lowerdir=source base/slow
	mount --bind base/slow/big base/d/stuck
	serve_layers
}

others_get_on() {
	timeout -s KILL 20 sh -ec 'cd mnt/d; echo more >>edited; rm removed; mkdir new; mv edited new
		cat read new/edited' >answer
	same "$(<answer)" $'old\nold\nmore'
}

is_waiting() {
	[[ $(<"/proc/$1/wchan") =~ request_wait_answer|fuse_|folio_wait ]]
}

test_hung_mount_in_the_base_stalls_only_its_own_readers() {
	may_mount
	serve_with_a_slow_part
	stat mnt/slow/{1..40} >/dev/null
	stop_server base/slow
	for name in {1..40}; do
		dd if="mnt/slow/$name" of="copy$name" status=none &
		readers+=($!)
	done
	for reader in "${readers[@]}"; do eventually 20 is_waiting "$reader"; done
	others_get_on
	kill -CONT "${servers[base/slow]}"
	for reader in "${readers[@]}"; do wait "$reader"; done
	same "$(cat copy{1..40})" "$(cat source/{1..40})"
	unserve
}

test_copy_up_that_takes_forever_stalls_nobody_else() {
	may_mount
	serve_with_a_slow_part
	exec 3>>mnt/d/stuck
	stop_server base/slow
	env echo tail >&3 &
	writer=$!
	exec 3>&-
	eventually 20 is_waiting "$writer"
	others_get_on
	kill -CONT "${servers[base/slow]}"
	wait "$writer"
	cmp mnt/d/stuck <(cat source/big && echo tail)
	unserve
}

# A mount that has only just started learns of the host's edits a moment late.
test_append_right_after_a_host_edit_keeps_the_hosts_bytes() {
	may_mount
	mkdir base
	echo one >base/log
	serve_layers
	same "$(cat mnt/log)" one
	echo two >>base/log
	echo three >>mnt/log
	a_second_later
	same "$(cat mnt/log)" $'one\ntwo\nthree'
	unserve
}
