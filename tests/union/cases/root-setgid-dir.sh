# What is made in a set-group-id base directory takes its group, and new directories take the bit too.
base() {
	mkdir d
	touch d/old
	chgrp 4300 d
	chmod 2777 d
}
act() {
	rm d/old
	mkdir d/old
	setpriv --reuid 4201 --regid 4201 --clear-groups sh -c '
		touch d/file; mkdir d/dir d/dir/sub; ln -s file d/link; mkfifo d/fifo
		python3 -c "import os; os.open(\"d/setgid\", os.O_CREAT, 0o2755)"
		chmod 2755 d/file'
	again
}
again() {
	find d -printf '%p %U:%G %m\n' | sort
}
