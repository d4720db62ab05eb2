# A symlink with the longest target can be read, moved and made.
base() {
	ln -s "$(printf %04095d 1)" old
}
act() {
	mv old moved
	ln -s "$(printf %04095d 2)" new
	readlink moved new | cksum
	stat -c %s moved new
}
