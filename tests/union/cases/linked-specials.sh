# Hard-linked symlinks and FIFOs in the base stay one file through a change.
base() {
	ln -s target link
	mkfifo fifo
	ln -P link link2
	ln fifo fifo2
}
act() {
	touch -h -d @1000 link fifo
	chmod 600 fifo
	again
}
again() {
	stat -c '%n %h %a %Y' link2 fifo2
}
