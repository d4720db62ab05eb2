# Bad paths and impossible moves give the usual errors.
base() {
	mkdir -p d/sub empty
	touch f
	ln -s loop loop
}
act() {
	python3 -c '
import os
from calls import attempt
for call in ((os.rename, "d", "d/sub/x"), (os.rename, "d/sub", "d"), (os.rename, "empty", "f"),
             (os.rename, "f", "empty"), (os.rename, "f/", "g"), (os.link, "d", "e"), (os.stat, "loop"),
             (os.stat, "f/x"), (os.stat, "x" * 256), (os.unlink, "x" * 256), (os.readlink, "f"),
             (os.rmdir, "d/."), (os.rmdir, "d/sub/.."), (os.truncate, "d", 0), (os.truncate, "f", -1),
             (os.symlink, "f", "loop"), (os.open, "d", os.O_WRONLY), (os.open, "f", os.O_DIRECTORY)):
    attempt(*call)'
}
