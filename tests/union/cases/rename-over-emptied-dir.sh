# A directory can replace a base directory once that is emptied, and nothing of the old one shows in it.
base() {
	mkdir -p one/sub two three moved
	touch one/sub/f one/f two/f three/f moved/own
}
act() {
	rm -r one/* two/*
	mkdir new
	python3 -c '
import os
from calls import attempt
for a, b in ("new", "one"), ("moved", "two"), ("two", "three"): attempt(os.rename, a, b)'
	again
}
again() {
	for n in one/f one/sub two/f two/own moved; do test -e "$n"; echo "$n $?"; done
	find . | sort
}
