# Exchanging two base directories, or one with a file or a new directory, swaps all that they hold and their parents' link counts.
base() {
	mkdir -p p/a/sub q/b q/c
	for n in p/a/one p/a/sub/deep p/a/gone q/b/two q/c/three p/file; do echo "$n" >"$n"; done
}
act() {
	rm p/a/gone
	mkdir q/new
	python3 -c '
from calls import EXCHANGE, attempt, rename2
for a, b in ("p/a", "q/b"), ("p/file", "q/c"), ("q/new", "q/b/sub"), ("q", "q/b"), ("p/a", "absent"):
    attempt(rename2, a, b, EXCHANGE)'
	again
}
again() {
	grep -r . . | sort
	stat -c '%n %h' p q q/b
}
