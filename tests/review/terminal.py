"""terminal.py COMMAND [EXPECT TYPE]...

Runs a shell command on a new 24 by 80 terminal. Each time that EXPECT shows, types TYPE. Prints
all that the terminal showed, and exits as the command did.
"""
import fcntl
import os
import pty
import select
import struct
import sys
import termios
import time


def main():
    command, script = sys.argv[1], [os.fsencode(word) for word in sys.argv[2:]]
    pid, terminal = pty.fork()
    if pid == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        os.execvp("bash", ["bash", "-c", command])

    shown, seen = b"", 0
    deadline = time.monotonic() + 60 * int(os.environ["PATIENCE"])
    while select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0]:
        try:
            shown += os.read(terminal, 65536)
        except OSError:
            break
        while script and script[0] in shown[seen:]:
            seen = shown.index(script[0], seen) + len(script[0])
            os.write(terminal, script[1])
            script = script[2:]
    else:
        os.kill(pid, 9)
    sys.stdout.buffer.write(shown.replace(b"\r\n", b"\n"))
    if script:
        sys.exit(f"never saw {script[0]}")
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


main()
