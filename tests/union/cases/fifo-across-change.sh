# A reader that holds a base FIFO meets a writer that opens it after a chmod and a rename.
base() {
	mkfifo fifo
}
act() {
	python3 -c '
import os
from calls import attempt
reader = os.open("fifo", os.O_RDONLY | os.O_NONBLOCK)
os.chmod("fifo", 0o600); os.rename("fifo", "moved")
attempt(os.write, os.open("moved", os.O_WRONLY | os.O_NONBLOCK), b"hello")
attempt(os.read, reader, 9)'
}
