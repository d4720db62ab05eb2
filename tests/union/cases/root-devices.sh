# Device nodes keep their numbers and owners through a change, a rename and a link.
base() {
	mknod null c 1 3
	mknod wide b 300 70000
}
act() {
	chown 4201:4202 null
	mv wide moved
	ln moved twin
	mknod new c 511 1048575
	again
}
again() {
	stat -c '%n %F %t:%T %u:%g %h' -- *
}
