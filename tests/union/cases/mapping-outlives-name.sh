# Stores reach a base file through a mapping whose descriptor is closed and whose name is gone.
base() {
	printf aaaaaaaa >f
	ln f twin
}
act() {
	python3 -c '
import mmap, os
with open("f", "r+b") as f: shared = mmap.mmap(f.fileno(), 8)
with open("f", "rb") as f: private = mmap.mmap(f.fileno(), 8, flags=mmap.MAP_PRIVATE)
private[:2] = b"pp"
os.unlink("f")
shared[4:6] = b"ss"
print(private[:], shared[:])'
	again
}
again() {
	cat twin
}
