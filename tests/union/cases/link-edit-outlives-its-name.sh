# An edit through one name of a hard-linked base file stays in a name never seen, once the first is deleted.
base() {
	mkdir p q
	echo data >p/a
	ln p/a q/b
}
act() {
	echo more >>p/a
	rm -r p
	echo "rm $?"
}
again() {
	cat q/b
	stat -c %h q/b
}
