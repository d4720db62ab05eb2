# More files can be unlinked while open than the server has descriptors.
base() {
	seq 1100 | xargs touch
}
act() {
	python3 -c '
import os
def hold(names):
    fds = [os.open(name, os.O_RDWR | os.O_CREAT) for name in names]
    for name, fd in zip(names, fds): os.write(fd, name.encode()); os.unlink(name)
    yield
    for fd in fds: os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
    print(all(os.pread(fd, 9, 0) == name.encode() for name, fd in zip(names, fds)), flush=True)
    yield
def nest(start):
    holder = hold([str(n) for n in range(start, start + 400)]); next(holder)
    if start < 1200:
        if os.fork() == 0:
            os.closerange(3, 1024); nest(start + 400); os._exit(0)
        os.wait()
    next(holder)
nest(1)'
	ls
}
