# Opening a base file for writing and closing it leaves its times alone.
base() {
	echo data >f
	touch -d @1000000000 f .
}
act() {
	: >>f
	: <>f
	again
}
again() {
	stat -c '%n %Y' f .
}
