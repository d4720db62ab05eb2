# Names near the longest that differ only in their last byte are deleted and made one at a time.
base() {
	for size in 251 252 255; do
		for n in 1 2 3; do touch "$(printf "%0${size}d" $n)" "$(printf ".wh.%0251d" $n)"; done
	done
}
act() {
	for size in 251 252 255; do rm "$(printf "%0${size}d" 1)"; done
	rm "$(printf .wh.%0251d 2)"
	echo text >>"$(printf .wh.%0251d 3)"
	mkdir "$(printf .wh.%0251d 4)" "$(printf %0255d 1)"
	find . -printf '%p %y\n' | sort | cksum
}
