# A directory can be closed to its owner and opened again, with files in use below it meanwhile.
base() {
	mkdir -p d/sub
	echo data >d/sub/f
}
act() {
	(cd d/sub && chmod 0 .. && echo more >>f && touch new && ls)
	ls d
	echo "ls $?"
}
again() {
	stat -c %a d
	chmod 700 d
	cat d/sub/f
}
