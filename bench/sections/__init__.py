"""The benchmark's sections. Each is a function that yields races."""
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bench.race import Race
from bench.sections import calls, filesystem, jail, layers, scale, wide
from bench.site import Site


@dataclass(frozen=True)
class Section:
    title: str
    races: Callable[[Site], Iterator[Race]]
    # It mounts filesystems itself, which an ordinary user does in a user namespace.
    mounts: bool = False
    by_default: bool = True


SECTIONS = {
    "calls": Section("One system call", calls.races),
    "fresh": Section("Filesystem, fresh mount", filesystem.fresh, mounts=True),
    "warm": Section("Filesystem, warm mount", filesystem.warm, mounts=True),
    "started": Section("Reading in a started jail", filesystem.started),
    "jail": Section("The whole jail", jail.races),
    "wide": Section("Other commands and options", wide.races, by_default=False),
    "scale": Section("Large trees, for each entry", scale.races, mounts=True, by_default=False),
    "layers": Section("A command under each layer", layers.races, by_default=False),
}
