# Times before 1970 and after 2038 survive a copy-up.
base() {
	touch -d @-1000000.5 early
	touch -d @5000000000.25 late
}
act() {
	chmod 600 early late
	again
}
again() {
	stat -c '%n %.9Y' early late
}
