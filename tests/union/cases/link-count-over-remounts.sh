# Link counts of a base file stay true as its names are removed, replaced and added, with a remount in between.
base() {
	mkdir p q r
	echo data >p/a
	for n in p/b q/c q/d r/e; do ln p/a "$n"; done
}
act() {
	rm p/b
	stat -c '%n %h' p/a
	echo other >new && mv new q/c
	stat -c '%n %h' r/e
	ln q/d q/added
	mv r s
	stat -c '%n %h' p/a q/* s/e
}
again() {
	stat -c '%n %h' s/e
	echo more >>s/e
	rm -r q
	stat -c '%n %h %s' p/a s/e
	rm s/e
	stat -c '%n %h %s' p/a
}
