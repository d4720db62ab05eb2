# A file that was renamed over stays readable and writable through its descriptor, apart from its successor.
base() {
	echo old >f
	echo new >g
}
act() {
	python3 -c '
import os
fd = os.open("f", os.O_RDWR)
os.rename("g", "f")
os.pwrite(fd, b"O", 0); os.fsync(fd); os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
os.setxattr(fd, "user.a", b"1"); os.utime(fd, (5, 5))
s = os.fstat(fd)
print(os.pread(fd, 9, 0), s.st_nlink, s.st_mtime, s.st_ino != os.stat("f").st_ino, open("f").read())'
}
