"""Drives a command on a pseudo-terminal, as a person at a keyboard would."""
import fcntl
import os
import pty
import re
import select
import struct
import termios
import time

TIMEOUT = 30 * int(os.environ.get("PATIENCE") or 1)


class Session:
    def __init__(self, *command):
        self.unread = b""
        self.pid, self.master = pty.fork()
        if self.pid == 0:
            os.execvp(command[0], command)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def _read(self, deadline):
        ready = select.select([self.master], [], [], max(0, deadline - time.time()))[0]
        assert ready, f"timed out after {self.unread!r}"
        try:
            self.unread += os.read(self.master, 65536)
        except OSError:
            return False
        return True

    def expect(self, pattern):
        """Returns all up to the end of the match."""
        deadline = time.time() + TIMEOUT
        while not (match := re.search(pattern.encode(), self.unread)):
            assert self._read(deadline), f"ended without {pattern!r} after {self.unread!r}"
        seen, self.unread = self.unread[:match.end()], self.unread[match.end():]
        return seen.decode()

    def finish(self):
        """Returns the exit status and what is left of the output."""
        deadline = time.time() + TIMEOUT
        while self._read(deadline):
            pass
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]), self.unread.decode()

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def is_raw(self):
        return not termios.tcgetattr(self.master)[3] & termios.ISIG


class Shell(Session):
    """An interactive bash, whose prompt is `outer> `."""

    def __init__(self):
        super().__init__("env", "PS1=outer> ", "bash", "--norc", "--noediting", "-i", "-b")
        self.expect("outer> ")

    def run(self, line, prompt="outer> "):
        self.type(line + "\n")
        self.expect("\n")
        return self.expect(prompt)


def jailed(*words):
    return Session("unionjail", "run", "--then", "discard", *words)


def until(condition):
    deadline = time.time() + TIMEOUT
    while not condition():
        assert time.time() < deadline, "never came true"
        time.sleep(0.02)
