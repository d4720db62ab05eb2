# Renaming one name of a file onto another of its names succeeds and removes neither.
base() {
	echo data >a
	ln a b
}
act() {
	python3 -c '
import os
from calls import NOREPLACE, attempt, rename2
attempt(os.rename, "a", "b"); attempt(os.rename, "a", "a"); attempt(rename2, "a", "b", NOREPLACE)'
	stat -c '%n %h' a b
}
