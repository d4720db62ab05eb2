# An access list admits and excludes other users, before and after the file is changed.
base() {
	echo data >granted
	echo data >denied
	chmod 600 granted
	setfacl -m u:4201:rw granted
	setfacl -m u:4201:- denied
}
act() {
	again
	touch granted denied
	again
	chmod g-w granted
}
again() {
	setpriv --reuid 4201 --regid 4201 --clear-groups sh -c '
		cat granted; echo "read $?"; (echo more >>granted); echo "write $?"; cat denied; echo "denied $?"'
}
