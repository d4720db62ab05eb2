# A descriptor that was opened for writing keeps that right when the mode takes it away.
base() {
	echo data >old
}
act() {
	python3 -c '
import os
from calls import attempt
for fd in os.open("old", os.O_RDWR), os.open("new", os.O_RDWR | os.O_CREAT, 0):
    os.fchmod(fd, 0)
    attempt(os.write, fd, b"text"); attempt(os.ftruncate, fd, 3); attempt(os.fsync, fd)
    os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
    attempt(os.pread, fd, 9, 0)'
}
again() {
	chmod 600 old new
	cat old new
}
