"""The sandboxes, as words to put before a command."""
import contextlib
from collections.abc import Iterator
from pathlib import Path

from bench.process import run
from bench.site import Site

UNIONJAIL = ["unionjail", "run", "--quiet"]
STARTED_NAME = "started"

# Each shows the host's files, lets the program write in its directory, and has no network if it
# can do without.
PEERS = {
    "bubblewrap": "bwrap --unshare-all --die-with-parent --ro-bind / / --dev /dev --proc /proc "
                  "--tmpfs /tmp --bind {directory} {directory} --",
    "firejail": "firejail --quiet --noprofile --net=none --",
    "proot": "proot -r / -w {directory}",
    "runsc": "runsc --root={site}/runsc --rootless --network=none do -quiet -cwd {directory}",
}


def unionjail(*options: str | Path) -> list[str | Path]:
    return [*UNIONJAIL, *options, "--"]


def peer(site: Site, name: str, directory: Path) -> list[str]:
    return [word.format(site=site.root, directory=directory) for word in PEERS[name].split()]


@contextlib.contextmanager
def started() -> Iterator[list[str | Path]]:
    run(["unionjail", "start", STARTED_NAME])
    try:
        yield unionjail("--name", STARTED_NAME)
    finally:
        run(["unionjail", "stop", STARTED_NAME])
        run(["unionjail", "rm", STARTED_NAME])


def reset_started() -> None:
    run(["unionjail", "reset", STARTED_NAME])
