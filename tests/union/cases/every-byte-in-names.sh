# Any byte but the slash may be in the name of a file that is deleted, or of a directory that is renamed.
base() {
	python3 -c '
import os
for b in set(range(1, 256)) - {47}:
    os.mknod(b"f%c." % b); os.mkdir(b"%cd" % b); os.mknod(b"%cd/%c." % (b, b) + b"x")'
}
act() {
	python3 -c '
import os
for b in set(range(1, 256)) - {47}:
    os.unlink(b"f%c." % b); os.rename(b"%cd" % b, b".wh.%c" % b)
print(len(os.listdir(".")))'
}
