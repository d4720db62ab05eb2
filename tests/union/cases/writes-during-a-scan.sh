# shellcheck shell=sh
# Files that a program changes while it reads its way through them keep every change.
base() {
	python3 -c '
import os
for d in range(12):
    os.mkdir("d%d" % d)
    for f in range(60):
        with open("d%d/%d" % (d, f), "wb") as file: file.write(b"o" * (4096 * (1 + f % 5) + f))'
}
act() {
	python3 -c '
import mmap, os
def change(path, how):
    fd = os.open(path, os.O_RDWR)
    if how == 0: os.pwrite(fd, b"w" * 4096, 0)
    elif how == 1: os.ftruncate(fd, 100)
    elif how < 5: mmap.mmap(fd, 4096)[:3] = b"map"
    else: os.read(fd, 1 << 20)
    os.close(fd)
for d in os.listdir("."):
    for name in os.listdir(d): change(d + "/" + name, int(name) % 8)'
	cksum d*/* | cksum
}
