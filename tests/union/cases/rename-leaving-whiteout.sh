# A rename that asks for an overlayfs whiteout leaves a device numbered 0:0 at the old name.
base() {
	echo data >a
}
act() {
	python3 -c '
from calls import WHITEOUT, attempt, rename2
attempt(rename2, "a", "b", WHITEOUT)'
	stat -c '%n %F %t:%T' -- *
}
