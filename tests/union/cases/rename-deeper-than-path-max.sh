# A base directory whose path is longer than any path string can be renamed to the top.
base() {
	python3 -c '
import os
for i in range(24): os.mkdir("d" * 250); os.chdir("d" * 250)
os.mkdir("leaf"); os.mknod("leaf/f"); os.link("leaf/f", "twin")'
}
act() {
	python3 -c '
import os
top = os.open(".", os.O_RDONLY)
for i in range(24): os.chdir("d" * 250)
with open("twin", "a") as f: f.write("data")
os.rename("leaf", "leaf", dst_dir_fd=top)'
	again
}
again() {
	cat leaf/f
}
