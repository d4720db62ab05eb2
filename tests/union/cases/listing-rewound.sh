# A rewound listing shows what was made and removed since the directory was opened.
base() {
	mkdir d
	touch d/a d/b
}
act() {
	python3 -c '
import os
from calls import rest_of_listing
fd = os.open("d", os.O_RDONLY)
for change in "true", "touch d/c", "rm d/a", "mv d/b d/e", "mv d f; touch f/g":
    os.system(change); os.lseek(fd, 0, os.SEEK_SET)
    print(sorted(e[0] for e in rest_of_listing(fd)))'
}
