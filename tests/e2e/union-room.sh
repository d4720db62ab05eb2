# shellcheck shell=bash disable=SC2119,SC2154
# A full upper layer, and the server's own memory.
# shellcheck source=tests/union/mounts.sh
. "$PROJECT/tests/union/mounts.sh"

make_base() {
	mkdir -p base/{tree/a/b,keep,empty}
	head -c 2M /dev/urandom >base/big
	seq 3000 | tee base/small base/tree/{1..30} base/tree/a/b/{1..5} base/keep/{1..5} >/dev/null
	ln base/keep/1 base/keep/twin
}

no_space() {
	exits nonzero "$@"
	contains "$err" "No space left on device"
}

# Base files can be deleted with no room at all, and deleting the jail's own gives room back.
deleting_works() {
	rm mnt/small mnt/keep/2 mnt/keep/twin
	rmdir mnt/empty
	rm -r mnt/tree
	rm -r mnt/filler
	echo more >>mnt/keep/3
	unserve
	serve dirs=up:base=ro
	same "$(names mnt)" "big keep keep/1 keep/3 keep/4 keep/5"
	cmp base/big mnt/big
	unserve
}

test_copy_up_that_does_not_fit_fails_and_leaves_no_trace() {
	may_mount
	make_base
	mount_tmpfs up size=1M
	serve dirs=up:base=ro
	for _ in 1 2 3; do no_space dd of=mnt/big conv=notrunc,fsync <<<changed; done
	drop_caches
	cmp base/big mnt/big
	head -c 512K /dev/zero >mnt/fits
	unserve
	test ! -e up/big
}

test_store_through_a_mapping_reports_a_full_upper_at_msync() {
	may_mount
	make_base
	serve lowerdir=base,tmpfs=1M
	no_space python3 -c '
import mmap, os
mapping = mmap.mmap(os.open("mnt/big", os.O_RDWR), 0)
mapping[:4] = b"text"
mapping.flush()'
	drop_caches
	cmp base/big mnt/big
	unserve
}

test_upper_out_of_bytes_refuses_writes_and_still_deletes() {
	may_mount
	make_base
	mount_tmpfs up size=1M
	serve dirs=up:base=ro
	no_space dd if=/dev/zero of=mnt/filler bs=4k count=1000
	no_space tee -a mnt/small <<<more
	cmp base/small mnt/small
	deleting_works
}

test_upper_out_of_inodes_refuses_new_files_and_still_deletes() {
	may_mount
	make_base
	mount_tmpfs up nr_inodes=200
	serve dirs=up:base=ro
	mkdir mnt/filler
	no_space touch mnt/filler/{1..200}
	no_space mkdir mnt/new
	no_space tee -a mnt/small <<<more
	cmp base/small mnt/small
	deleting_works
}

test_upper_out_of_both_still_deletes() {
	may_mount
	make_base
	mount_tmpfs up size=1M,nr_inodes=200
	serve dirs=up:base=ro
	mkdir mnt/filler
	no_space dd if=/dev/zero of=mnt/filler/bytes bs=4k count=1000
	no_space touch mnt/filler/{1..200}
	deleting_works
}

# Room comes back a page and an inode at a time, so each change runs out at each of its steps.
test_change_that_runs_out_of_room_is_whole_or_undone() {
	may_mount
	mkdir -p base/{a/b/c,x/y}
	echo data | tee base/a/b/c/{f,g} base/x/y/h >/dev/null
	ln base/a/b/c/g base/x/g
	cp -a base plain
	mount_tmpfs up size=1M,nr_inodes=200
	serve dirs=up:base=ro
	for change in "chmod 4755 a/b/c/f" "mv a/b/c/g x/y/h" "mv a/b x/y/.wh.b" "ln x/g a/g"; do
		mkdir -p mnt/filler
		no_space dd if=/dev/zero of=mnt/filler/bytes bs=4k count=1000
		no_space touch mnt/filler/{1..200}
		for spare in {1..100}; do
			if (cd mnt && $change); then break; fi
			drop_caches
			same "$(snapshot mnt | grep -v filler)" "$(snapshot plain)"
			rm "mnt/filler/$spare"
			truncate -s -4k mnt/filler/bytes
		done
		rm -r mnt/filler
		(cd plain && $change)
		same "$(snapshot mnt)" "$(snapshot plain)"
	done
	unserve
}

has_free_bytes() {
	(($(stat -f -c '%a * %S' mnt) >= $1))
}

test_room_of_an_unlinked_file_returns_at_its_last_close() {
	may_mount
	mkdir base
	serve lowerdir=base,tmpfs=4M
	head -c 3M /dev/zero >mnt/held
	exec 3<mnt/held
	rm mnt/held
	exits 1 has_free_bytes $((2 << 20))
	exec 3<&-
	eventually 10 has_free_bytes $((3 << 20))
	unserve
}

# make_files DIR COUNT: in directories of a thousand.
make_files() {
	python3 -c '
import os, sys
for number in range(int(sys.argv[2])):
    directory = f"{sys.argv[1]}/{number // 1000}"
    if number % 1000 == 0: os.makedirs(directory)
    os.mknod(f"{directory}/file-{number:07}.txt")' "$@"
}

server_memory() {
	awk '/^RssAnon/ { print $2 * 1024 }' "/proc/${servers[mnt]}/status"
}

# walk DIR COUNT
walk() {
	same "$(find "$1" -type f -size 0 | wc -l)" "$2"
}

# Without its quarantine and its stack traces, AddressSanitizer reuses memory as malloc does.
serve_for_measuring() {
	ASAN_OPTIONS+=:quarantine_size_mb=0:malloc_context_size=0 serve_layers
	ls mnt >/dev/null
}

test_live_node_takes_at_most_300_bytes() {
	may_mount
	count=$(scaled 50000 1000000) limit=300
	# AddressSanitizer adds a header, a red zone and shadow memory to each allocation.
	[[ $SANITIZE != *address* ]] || limit=600
	mount_tmpfs base nr_inodes=0
	make_files base "$count"
	serve_for_measuring
	before=$(server_memory)
	walk mnt "$count"
	each=$((($(server_memory) - before) / count))
	echo "$each bytes for each node"
	((each <= limit))
	unserve
}

test_forgotten_nodes_are_freed() {
	may_mount
	count=10000
	mount_tmpfs base nr_inodes=0
	for part in {1..8}; do make_files "base/$part" "$count"; done
	serve_for_measuring
	before=$(server_memory)
	walk mnt/1 "$count"
	for_one=$(($(server_memory) - before))
	for part in {2..8}; do
		drop_caches
		walk "mnt/$part" "$count"
	done
	for_all=$(($(server_memory) - before))
	echo "$for_one bytes for one part, $for_all after eight"
	((for_all < 3 * for_one))
	unserve
}
