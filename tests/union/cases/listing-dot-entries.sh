# The dot entries of a listing name the directory and its present parent.
base() {
	mkdir -p a/d b
}
act() {
	python3 -c '
import os
from calls import rest_of_listing
def show(path):
    listed = {e[0]: e[2] for e in rest_of_listing(os.open(path, os.O_RDONLY))}
    print([listed[n] == os.stat(path + "/" + n).st_ino for n in (".", "..")])
show("a/d"); show("a"); os.rename("a/d", "b/d"); show("b/d")'
}
