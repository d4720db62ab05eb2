# A base program cannot be written while it runs, and keeps running when it is replaced.
base() {
	cp /bin/cat program
}
act() {
	python3 -c '
import os, subprocess
from calls import attempt
child = subprocess.Popen(["./program"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
attempt(os.open, "program", os.O_WRONLY); attempt(os.truncate, "program", 0)
os.system("cp /bin/true new; mv new program")
print(child.communicate(b"alive")[0], os.system("./program"))'
}
