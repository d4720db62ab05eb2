"""The user's own command, under one more layer of the jail at a time."""
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial

from bench import jails
from bench.process import Command, run, timed
from bench.race import Race, Sample, Trial, require
from bench.site import Site

NAMESPACES = ("unshare --map-current-user --mount --pid --fork --mount-proc --net --ipc --uts "
              "--cgroup").split()


@cache
def native_status(site: Site) -> int:
    return run(site.command, site.command_directory, check=False).status


def under(site: Site, jail: Command, _: ExitStack) -> Trial:
    """A command's output may differ from run to run, so only its status is checked."""
    expected = native_status(site)

    def trial() -> Sample:
        done = timed([*jail, *site.command], site.command_directory, check=False)
        require(done.status, expected)
        return Sample(done.seconds, done.cpu_seconds)

    return trial


def races(site: Site) -> Iterator[Race]:
    layers: dict[str, Command] = {
        "native": [],
        "+ namespaces": NAMESPACES,
        "+ filter": [*NAMESPACES, "bench-filter"],
        "+ union": jails.unionjail(),
        "+ tracer, --watch": jails.unionjail("--watch"),
        "+ tracer, --trace": jails.unionjail("--trace", "--log", site.root / "command.log"),
    }
    yield Race("command", {name: partial(under, site, jail) for name, jail in layers.items()})
