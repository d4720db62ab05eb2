# shellcheck shell=bash disable=SC2119
# Bases of several layers and several filesystems, and what a copy-up copies.
# shellcheck source=tests/union/mounts.sh
. "$PROJECT/tests/union/mounts.sh"

test_leftmost_layer_wins_and_only_directories_merge() {
	may_mount
	mkdir -p a/{merged/x,cut} b/{merged/y,file} c/{merged/x,cut,link}
	touch a/{file,cut/a} b/{cut,file/b,merged/y/b} c/{cut/c,merged/x/c,link/c}
	ln -s merged a/link
	chmod 750 a/merged
	serve_layers a:b:c
	same "$(names mnt)" "cut cut/a file link merged merged/x merged/x/c merged/y merged/y/b"
	same "$(stat -c '%a %h' mnt/merged)" "750 4"
	mv mnt/merged mnt/moved
	rm -r mnt/{cut,file,link} mnt/moved/x/c
	unserve
	serve_layers a:b:c
	same "$(names mnt)" "moved moved/x moved/y moved/y/b"
	unserve
}

test_hundred_layers_merge_within_the_descriptor_limit() {
	may_mount
	mkdir -p {1..100}/{a..t}
	for layer in {1..100}; do touch "$layer"/{a..t}/"$layer"; done
	ulimit -n 1024
	serve_layers "$(seq -s : 100)"
	same "$(find mnt -type f | wc -l)" 2000
	rm -r mnt/*
	same "$(names mnt)" ""
	unserve
}

make_image_layers() {
	mkdir -p top/{opaque/sub,again} middle/{opaque,tree} bottom/{opaque/sub,tree,again,dir}
	touch bottom/{file,device,kept,back,opaque/old,opaque/sub/old,tree/old,again/old,dir/old}
	touch middle/{.wh.file,.wh.back,.wh.again,opaque/old2,tree/.wh.old}
	touch top/{back,.wh.dir,opaque/.wh..wh..opq,opaque/new,again/new}
	mknod top/device c 0 0
}

test_image_layers_obey_whiteouts_and_opaque_marks() {
	may_mount
	make_image_layers
	serve_layers top:middle:bottom image_layers
	for name in file device dir dir/old .wh.file opaque/{old,old2,sub/old,.wh..wh..opq} again/old; do
		exits 1 stat "mnt/$name"
	done
	same "$(names mnt)" "again again/new back kept opaque opaque/new opaque/sub tree"
	rmdir mnt/tree
	mkdir mnt/dir
	mv mnt/opaque mnt/file
	touch mnt/.wh.kept
	unserve
	serve_layers top:middle:bottom image_layers
	same "$(names mnt)" ".wh.kept again again/new back dir file file/new file/sub kept"
	unserve
}

test_whiteout_does_not_hide_a_name_in_its_own_image_layer() {
	may_mount
	mkdir -p top/d bottom/d
	touch top/{.wh.d,d/new} bottom/d/old
	serve_layers top:bottom image_layers
	same "$(names mnt)" "d d/new"
	unserve
}

test_image_layers_obey_the_opaque_attribute_of_overlayfs() {
	may_mount
	mkdir -p top/d bottom/d
	touch top/d/new bottom/d/old
	namespace=user
	[[ $WHO == user ]] || namespace=trusted
	setfattr -n "$namespace.overlay.opaque" -v y top/d
	serve_layers top:bottom image_layers
	same "$(names mnt)" "d d/new"
	unserve
}

test_plain_layers_have_no_markers() {
	may_mount
	make_image_layers
	serve_layers top:middle:bottom
	ls mnt/{file,.wh.file,dir/old,opaque/old,opaque/.wh..wh..opq,tree/old}
	test -c mnt/device
	unserve
}

numbers() {
	find mnt -printf '%i %P\n' | sort -k 2
}

# Each new tmpfs counts its inodes from the same start.
test_inode_numbers_are_unique_and_stable_across_filesystems() {
	may_mount
	for place in a b a/nested up; do mount_tmpfs "$place"; done
	for place in a b a/nested; do touch "$place/${place##*/}"{1..20}; done
	serve_layers a:b
	touch mnt/new{1..20}
	before=$(numbers)
	same "$(find mnt -printf '%D\n' | sort -u | wc -l)" 1
	same "$(cut -d ' ' -f 1 <<<"$before" | sort -u | wc -l)" 82
	chmod 600 mnt/a1 mnt/b1 mnt/nested/nested1
	diff <(echo "$before") <(numbers)
	unserve
	serve_layers a:b
	stat mnt/b5 mnt/nested/nested5 >/dev/null
	diff <(echo "$before") <(numbers)
	unserve
}

test_names_move_and_link_across_the_filesystems_of_the_base() {
	may_mount
	mount_tmpfs base/nested
	mkdir base/nested/d
	echo data >base/nested/d/f
	serve_layers
	ln mnt/nested/d/f mnt/link
	python3 -c 'import os; os.rename("mnt/nested/d", "mnt/d"); os.rename("mnt/nested", "mnt/d/n")'
	echo more >>mnt/link
	same "$(names mnt) $(<mnt/d/f)" $'d d/f d/n link data\nmore'
	unserve
}

test_directory_bound_twice_in_the_base_shows_in_both_places() {
	may_mount
	mkdir -p base/{one/sub,two}
	echo data >base/one/sub/f
	mount --bind base/one base/two
	serve_layers
	(cd mnt/one/sub && cat ../../two/sub/f && same "$(env pwd -P)" "$T/work/mnt/one/sub")
	same "$(names mnt)" "one one/sub one/sub/f two two/sub two/sub/f"
	unserve
}

test_mount_point_inside_a_lower_does_not_lead_into_the_union() {
	may_mount
	mkdir -p base/mnt up
	touch base/f
	serve dirs=up:base=ro base/mnt
	same "$(timeout -s KILL 20 find base/mnt -mindepth 1 -printf '%P\n' | sort)" $'f\nmnt'
	unserve base/mnt
}

user_test_mount_point_inside_a_lower_is_safe_through_fusermount() {
	mkdir -p base/mnt up
	touch base/f
	serve dirs=up:base=ro base/mnt
	same "$(timeout -s KILL 20 find base/mnt -mindepth 1 -printf '%P\n' | sort)" $'f\nmnt'
	unserve base/mnt
}

test_upper_inside_a_lower_does_not_show_through_it() {
	may_mount
	mkdir -p base/up
	echo data >base/f
	serve dirs=base/up:base=ro
	echo more >>mnt/f
	mkdir mnt/d
	lacks "$(names mnt)" up/
	same "$(<base/f)" data
	unserve
}

# The upper has room for next to nothing, so whatever succeeds has copied no data and no tree.
test_renaming_a_base_directory_copies_nothing() {
	may_mount
	mkdir -p base/old/{1..20}
	touch base/old/{1..20}/{1..20}
	head -c 4M /dev/urandom >base/old/big
	mount_tmpfs up size=256k,nr_inodes=64
	serve dirs=up:base=ro
	python3 -c 'import os; os.rename("mnt/old", "mnt/new")'
	unserve
	serve dirs=up:base=ro
	same "$(ls mnt)" new
	diff -r base/old mnt/new
	unserve
}

test_unlink_and_truncation_to_zero_copy_no_data() {
	may_mount
	mkdir base
	for name in removed truncated rewritten replaced held; do
		head -c 2M /dev/urandom >"base/$name"
	done
	serve lowerdir=base,tmpfs=256K
	rm mnt/removed
	truncate -s 0 mnt/truncated
	echo new | tee mnt/rewritten >mnt/other
	mv mnt/other mnt/replaced
	exec 3<mnt/held
	rm mnt/held
	cmp - base/held <&3
	exec 3<&-
	same "$(cat mnt/*)" $'new\nnew'
	unserve
}

user_test_base_files_that_the_server_cannot_read_can_be_dropped() {
	mkdir base
	echo secret | tee base/{removed,rewritten,kept} >/dev/null
	touch base/lock
	chmod 200 base/*
	serve_layers
	rm mnt/removed
	echo new >mnt/rewritten
	flock 3 3>>mnt/lock
	echo held >>mnt/lock
	exits 1 tee -a mnt/kept <<<more
	chmod 600 mnt/{rewritten,lock}
	same "$(cat mnt/{rewritten,lock}) $(stat -c %s mnt/kept)" $'new\nheld 7'
	same "$(names mnt)" "kept lock rewritten"
	unserve
}

# As under overlayfs itself. The other flags are among the cases that a plain directory answers.
test_rename_that_asks_for_an_overlayfs_whiteout_is_refused_whole() {
	may_mount
	mkdir base
	touch base/a
	serve_layers
	same "$(PYTHONPATH=$PROJECT/tests/union python3 -B -c '
from calls import WHITEOUT, attempt, rename2
attempt(rename2, "mnt/a", "mnt/b", WHITEOUT)')" "rename2 EINVAL"
	same "$(names mnt)" a
	unserve
}

# ramfs has no extended attributes, as tmpfs has none for users before Linux 6.6.
test_upper_needs_no_extended_attributes() {
	may_mount
	mkdir -p base/d up
	echo data >base/d/f
	setfattr -n user.old -v kept base/d/f
	mount -t ramfs ramfs up
	serve dirs=up:base=ro
	mv mnt/d mnt/e
	setfattr -n user.new -v added mnt/e/f
	unserve
	serve dirs=up:base=ro
	same "$(getfattr --only-values -n user.old mnt/e/f)" kept
	same "$(getfattr --only-values -n user.new mnt/e/f)" added
	unserve
}
