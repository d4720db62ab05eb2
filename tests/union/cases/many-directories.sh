# More directories can be in use, side by side and one in another, than the server has descriptors.
base() {
	seq 1100 | xargs mkdir
}
act() {
	seq -f %g/f 1100 | xargs touch
	deep=$(printf 'd/%.0s' $(seq 1200))
	mkdir -p "$deep" && echo deep >"${deep}f"
	find . -type f | wc -l
	cat "${deep}f"
	rm -r d
}
