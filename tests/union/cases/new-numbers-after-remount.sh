# Files made after a remount take no inode number that an earlier file has, and those keep theirs.
base() {
	mkdir d
	touch d/edited d/moved d/kept
}
act() {
	echo more >>d/edited
	mv d/moved moved
	mv d e
	mkdir new && touch new/f
	find . -printf '%i %p\n' | sort >../numbers-"${PWD##*/}"
	wc -l <../numbers-"${PWD##*/}"
}
again() {
	find . -printf '%i %p\n' | sort | cmp - ../numbers-"${PWD##*/}"
	echo "same $?"
	mkdir d && touch d/edited d/moved new/g
	find . -printf '%i\n' | sort | uniq -d
}
