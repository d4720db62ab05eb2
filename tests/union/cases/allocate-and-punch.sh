# Space can be reserved and holes punched in a base file, and the holes are found by seeking.
base() {
	yes | head -c 1048576 >f
}
act() {
	python3 -c '
import os
from calls import attempt, fallocate
fd = os.open("f", os.O_RDWR)
attempt(fallocate, fd, 3, 65536, 262144); attempt(fallocate, fd, 1, 0, 4096)
attempt(os.lseek, fd, 0, os.SEEK_HOLE); attempt(os.lseek, fd, 65536, os.SEEK_DATA)
attempt(os.lseek, fd, 1 << 20, os.SEEK_DATA)
attempt(fallocate, fd, 1, 1 << 20, 4096); print(os.fstat(fd).st_size)
attempt(fallocate, fd, 0, 1 << 20, 4096); print(os.fstat(fd).st_size)
attempt(fallocate, fd, 0, 0, 0); attempt(fallocate, os.open("f", os.O_RDONLY), 0, 0, 1)'
}
