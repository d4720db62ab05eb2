# Entries that stay put are listed exactly once while others are added, replaced and renamed, and the kernel's caches are no help.
base() {
	mkdir d
	seq -f 'd/%0100g' 600 | xargs touch
}
act() {
	python3 -c '
import os
from calls import getdents
fd, names = os.open("d", os.O_RDONLY), []
while batch := getdents(fd, 2048):
    names += [e[0] for e in batch if e[0].isdigit()]
    for i in range(5): os.mknod(f"d/new{len(names)}-{i}-{batch[-1][1]}")
    os.chmod("d/%0100d" % (len(names) * 7 % 600 + 1), 0o600)
    os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
print(len(names), len(set(names)))'
	rm -r d
}
