# Every kind of file can take the name of a deleted file or directory, by creation, link and rename.
base() {
	for n in 1 2 3 4 5 6 7; do mkdir "d$n" && touch "d$n/old" "f$n"; done
	echo data >source
}
act() {
	rm -r d? f?
	for p in d f; do
		echo text >"${p}1"
		mkdir "${p}2"
		mkfifo "${p}3"
		ln -s source "${p}4"
		ln source "${p}5"
		python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).bind(sys.argv[1])' "${p}6"
		mkdir new && mv -T new "${p}7"
	done
	find . -printf '%p %y %n\n' | sort
}
again() {
	rm -r d? f?
	ls -A
}
