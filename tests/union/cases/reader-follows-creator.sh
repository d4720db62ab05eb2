# shellcheck shell=sh
# A reader that keeps up with the descriptor that created a file sees exactly the bytes written.
base() {
	mkdir d
}
act() {
	python3 -c '
import os
w = os.open("d/log", os.O_WRONLY | os.O_CREAT, 0o600)
r = os.open("d/log", os.O_RDONLY)
lines = [b"%07d\n" % n for n in range(3000)]
if os.fork() == 0:
    for line in lines: os.write(w, line)
    os._exit(0)
seen = b""
while os.waitpid(-1, os.WNOHANG)[0] == 0: seen += os.read(r, 65536)
print(seen + os.read(r, 65536) == b"".join(lines))
os.pwrite(w, b"rewritten", 4090)
print(os.pread(r, 16, 4088))'
}
