# A base file that is open can be written for the first time after the directories above it are gone.
base() {
	mkdir -p a/b
	echo data >a/b/f
}
act() {
	python3 -c '
import os
fd = os.open("a/b/f", os.O_RDWR)
os.system("rm -r a; echo file >a")
os.pwrite(fd, b"more", 5); os.fsync(fd); os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
print(os.pread(fd, 99, 0), os.fstat(fd).st_nlink)'
}
