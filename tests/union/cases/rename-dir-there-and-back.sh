# A base directory can be renamed over several mounts, into its former child, and back to its own name.
base() {
	mkdir -p a/b/c
	for n in a/f a/b/g a/b/c/h; do echo "$n" >"$n"; done
}
act() {
	mv a/b top && mv a top/c/a && rm top/g && mkdir a
	grep -r . . | sort
}
again() {
	rmdir a && mv top/c/a a && mv top a/b
	grep -r . . | sort
}
