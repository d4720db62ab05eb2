# An offset in a listing leads to the same later entries after a seek, on another descriptor, and after deletions before it.
base() {
	mkdir d
	seq -f 'd/base%040g' 300 | xargs touch
}
act() {
	seq -f 'd/new%g' 100 | xargs touch
	python3 -c '
import os
from calls import rest_of_listing
fd = os.open("d", os.O_RDONLY)
whole = rest_of_listing(fd)
def after(fd, index):
    os.lseek(fd, whole[index][1], os.SEEK_SET)
    return [e[0] for e in rest_of_listing(fd)] == [e[0] for e in whole[index + 1:]]
print(len(whole), [after(fd, i) for i in (250, 0, 401, 1, 77)], after(os.open("d", os.O_RDONLY), 200))
for name, _, _ in whole[:200]:
    if name not in (".", ".."): os.unlink("d/" + name)
print(after(fd, 199), after(os.open("d", os.O_RDONLY), 300))'
	rm -r d
}
