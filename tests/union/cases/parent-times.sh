# Editing a file leaves the times of the directories above it alone, and adding or removing a name moves only its parent's.
base() {
	mkdir -p top/edit/deep top/add top/remove top/from top/to
	touch top/edit/deep/f top/edit/g top/remove/f top/from/f
	find . -exec touch -d @1000000000.123456789 {} +
}
act() {
	echo more >>top/edit/deep/f
	chmod 600 top/edit/g
	touch top/add/f
	rm top/remove/f
	mv top/from/f top/to
	again
}
again() {
	find . -type d \( -newermt @1500000000 -printf '%p now\n' -o -printf '%p %T@\n' \) | sort
}
