# Bytes cut from a base file do not come back when it grows again.
base() {
	for n in some none; do yes | head -c 20000 >$n; done
}
act() {
	cksum some none
	truncate -s 5 some
	: >none
	truncate -s 20000 some none
	cksum some none
}
