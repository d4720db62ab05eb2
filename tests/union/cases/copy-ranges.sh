# Ranges are copied between base files, within one, and by sendfile and splice.
base() {
	seq 30000 >a
	seq 5 9000 >b
}
act() {
	python3 -c '
import os
from calls import attempt
a, b, c = os.open("a", os.O_RDWR), os.open("b", os.O_RDWR), os.open("c", os.O_RDWR | os.O_CREAT, 0o644)
os.pread(b, 99999, 0)
attempt(os.copy_file_range, a, b, 5000, 3, 40000); attempt(os.copy_file_range, a, a, 100, 0, 9000)
attempt(os.copy_file_range, a, a, 100, 0, 50); attempt(os.copy_file_range, a, c, 9, 1 << 30, 0)
attempt(os.sendfile, c, b, 10, 30000)
r, w = os.pipe(); attempt(os.splice, a, w, 3000); attempt(os.splice, r, c, 3000)'
	cksum a b c
}
