"""listen.py COMMAND...

Opens listeners of four kinds, runs a copy of itself under COMMAND that tries to reach each, and
prints those that were reached.
"""
import os
import select
import socket
import subprocess
import sys


def addresses(port, path):
    return {
        "tcp": (socket.AF_INET, ("127.0.0.1", int(port))),
        "abstract": (socket.AF_UNIX, "\0" + path),
        "path": (socket.AF_UNIX, path),
    }


def knock(port, path):
    for family, address in addresses(port, path).values():
        try:
            socket.socket(family).connect(address)
        except OSError:
            pass
    for kind in socket.SOCK_DGRAM, socket.SOCK_RAW:
        try:
            socket.socketpair(type=kind)[0].sendto(b"x", "\0" + path)
        except OSError:
            pass


def listen(command):
    path = os.path.abspath("listener")
    listeners = {}
    for name, (family, address) in addresses(0, path).items():
        listeners[name] = socket.socket(family)
        listeners[name].bind(address)
        listeners[name].listen()
    listeners["datagram"] = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    listeners["datagram"].bind("\0" + path)
    os.chmod(path, 0o777)

    port = str(listeners["tcp"].getsockname()[1])
    subprocess.run([*command, sys.executable, __file__, "--knock", port, path], check=True)
    os.unlink(path)
    print(*(name for name, each in listeners.items() if select.select([each], [], [], 0)[0]))


if sys.argv[1:2] == ["--knock"]:
    knock(*sys.argv[2:])
else:
    listen(sys.argv[1:])
