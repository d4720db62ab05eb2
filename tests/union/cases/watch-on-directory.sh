# A watch on a base directory reports what is made, edited, moved and removed in it, and nothing else.
base() {
	mkdir d
	echo data >d/f
}
act() {
	python3 -c '
import os, struct
from calls import libc
fd = libc.inotify_init(); libc.inotify_add_watch(fd, b"d", 0xfc6)
os.system("echo more >>d/f; mv d e; mv e/f e/g; mkdir e/h; rm e/g")
data = os.read(fd, 4096)
while data:
    _, mask, _, size = struct.unpack_from("iIII", data)
    print(hex(mask), data[16:16 + size].rstrip(b"\0")); data = data[16 + size:]'
}
