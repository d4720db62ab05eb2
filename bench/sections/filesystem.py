"""The workloads on each union: just mounted, warm, and as the root of a started jail."""
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from bench import jails, unions
from bench.race import Race, Sample, Trial, ready
from bench.site import Site
from bench.workloads import READING, WORKLOADS, Workload, time_inside

# FUSE marks a file's atime stale when it is read, so the second pass still asks the server.
WARMING_PASSES = 2


def warmed(trial: Trial) -> Trial:
    for _ in range(WARMING_PASSES):
        trial()
    return trial


def on_fresh_mount(site: Site, workload: Workload, name: str) -> Sample:
    """The lower layer's own pages are cached, as they are for every contender."""
    lower = site.input(workload.make_input)
    with unions.view(site, name, lower, writable=workload not in READING) as directory:
        return time_inside(site, workload, directory)


def on_warm_mount(site: Site, workload: Workload, name: str, stack: ExitStack) -> Trial:
    view = unions.view(site, name, site.input(workload.make_input), writable=False)
    return warmed(partial(time_inside, site, workload, stack.enter_context(view)))


def in_started_jail(site: Site, workload: Workload, stack: ExitStack) -> Trial:
    directory = site.input(workload.make_input)
    jail = stack.enter_context(jails.started())
    return warmed(partial(time_inside, site, workload, directory, jail))


def fresh(site: Site) -> Iterator[Race]:
    for workload in WORKLOADS:
        yield Race(workload.name, {name: ready(partial(on_fresh_mount, site, workload, name))
                                   for name in unions.VIEWS}, repeats=3)


def warm(site: Site) -> Iterator[Race]:
    for workload in READING:
        yield Race(workload.name, {name: partial(on_warm_mount, site, workload, name)
                                   for name in unions.VIEWS}, repeats=3)


def started(site: Site) -> Iterator[Race]:
    for workload in READING:
        yield Race(workload.name, {"native": partial(on_warm_mount, site, workload, "native"),
                                   "unionjail": partial(in_started_jail, site, workload)},
                   repeats=9)
