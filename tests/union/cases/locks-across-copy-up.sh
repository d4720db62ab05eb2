# Locks taken on a base file before its first change still exclude others afterwards.
base() {
	for n in flock posix; do echo data >"$n"; done
}
act() {
	python3 -c '
import fcntl, os
from calls import attempt
for name, lock in ("flock", fcntl.flock), ("posix", fcntl.lockf):
    held = os.open(name, os.O_RDONLY); lock(held, fcntl.LOCK_SH)
    os.system(f"echo more >>{name}; mv {name} {name}2")
    if os.fork() == 0:
        attempt(lock, os.open(name + "2", os.O_RDWR), fcntl.LOCK_EX | fcntl.LOCK_NB)
        raise SystemExit
    os.wait()'
}
