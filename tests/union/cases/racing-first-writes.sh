# Processes that all make the first change to one base file lose none of their writes.
base() {
	mkdir -p a/b/c
	seq 200000 >a/b/c/f
	ln a/b/c/f a/g
}
act() {
	for n in 1 2 3 4 5 6; do
		echo same >>a/b/c/f &
		echo same >>a/g &
		mkdir "a/b/c/$n" &
	done
	wait
	cksum a/g a/b/c/f
}
