"""Whether time grows with a tree's size and no faster, and the server's memory for each node."""
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import unions
from bench.process import descendants, memory_bytes, run, shell, timed
from bench.race import Race, Sample, ready, require
from bench.site import Site

SIZES = {"100k": 100_000, "1M": 1_000_000}
# How many entries a directory holds.
SHAPES = {"one-directory": max(SIZES.values()), "tree": 1000}
STAT_ALL = shell("find . -type f -size 0 | wc -l")


def lower_layer(site: Site, count: int, per_directory: int) -> Path:
    """In memory, where a million files take seconds to make. It goes with our namespace."""
    lower = site.root / f"files-{count}-{per_directory}"
    if not lower.is_mount():
        lower.mkdir(exist_ok=True)
        run(["mount", "-t", "tmpfs", "-o", "nr_inodes=0", "tmpfs", lower])
        for number in range(count):
            if number % per_directory == 0:
                os.mkdir(f"{lower}/{number // per_directory}")
            os.mknod(f"{lower}/{number // per_directory}/file-{number:07}.txt")
    return lower


def walk(directory: Path, count: int) -> Sample:
    done = timed(STAT_ALL, directory)
    require(int(done.output), count)
    return Sample(done.seconds / count, done.cpu_seconds / count)


def time_for_each(site: Site, name: str, count: int, per_directory: int) -> Sample:
    with unions.view(site, name, lower_layer(site, count, per_directory), writable=False) as view:
        return walk(view, count)


def server_memory() -> int:
    return sum(memory_bytes(pid, "RssAnon") for pid in descendants())


def memory_for_each(site: Site, count: int, per_directory: int) -> Sample:
    with unions.mounted(site, "unionfuse", lower_layer(site, count, per_directory)) as view:
        before = server_memory()
        walk(view, count)
        return Sample((server_memory() - before) / count)


def races(site: Site) -> Iterator[Race]:
    for shape, per_directory in SHAPES.items():
        counts = {label: site.scaled(count) for label, count in SIZES.items()}
        yield Race(shape, {
            f"{name}, {label}": ready(partial(time_for_each, site, name, count, per_directory))
            for name in ("native", "unionfuse") for label, count in counts.items()}, repeats=3)
        yield Race(f"{shape}-memory", {
            f"unionfuse, {label}": ready(partial(memory_for_each, site, count, per_directory))
            for label, count in counts.items()}, "bytes", repeats=1)
