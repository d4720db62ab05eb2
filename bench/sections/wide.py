"""The other commands and options, each on a small input and on a large one."""
import contextlib
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import inputs, jails
from bench.process import Command, Finished, run, shell, timed
from bench.race import Race, Sample, ready, require
from bench.site import Site
from bench.workloads import BUILD, TREE_SUM, Workload, time_whole

NAME = "wide"
# A change for each file: of every three, one is edited, one deleted and one replaced by a new name.
CHANGE = """
    find tree -type f | sort >/tmp/all.$$
    sed -n 1~3p /tmp/all.$$ | xargs -r bench-files append
    sed -n 2~3p /tmp/all.$$ | xargs -r rm
    sed -n '3~3s/$/.new/p' /tmp/all.$$ | xargs -r touch
    rm /tmp/all.$$
"""


def small_tree(site: Site, directory: Path) -> None:
    inputs.fill_tree(directory / "tree", site.scaled(60), site.seed + 1)


def large_tree(site: Site, directory: Path) -> None:
    inputs.fill_tree(directory / "tree", site.scaled(30000), site.seed + 2)


TREES = {"small": small_tree, "large": large_tree}


@dataclass(frozen=True)
class Changed:
    """A stored jail that holds changes to a directory, and the sums of both versions."""
    directory: Path
    changes: int
    before: str
    after: str


def tree_sum(directory: Path, jail: Command = ()) -> str:
    return run([*jail, *shell(TREE_SUM)], directory).output


@contextlib.contextmanager
def changed_jail(site: Site, source: Path) -> Iterator[Changed]:
    jail = jails.unionjail("--name", NAME)
    with site.copy_of(source) as directory:
        run([*jail, *shell(CHANGE)], directory)
        try:
            yield Changed(directory, sum(1 for _ in directory.rglob("*.txt")), tree_sum(directory),
                          tree_sum(directory, jail))
        finally:
            run(["unionjail", "rm", NAME])


def status(jail: Changed) -> Finished:
    done = timed(["unionjail", "status", NAME])
    require(done.output.count(f"{jail.directory}/tree/"), jail.changes)
    return done


def diff(jail: Changed) -> Finished:
    done = timed(["unionjail", "diff", NAME], jail.directory)
    require(done.output.count("diff --git "), jail.changes)
    return done


def export(jail: Changed) -> Finished:
    layer = jail.directory / "layer.tar"
    done = timed(["unionjail", "export", NAME, "-o", layer])
    with tarfile.open(layer) as archive:
        require(sum(member.isfile() for member in archive), jail.changes)
    return done


def commit(jail: Changed) -> Finished:
    done = timed(["unionjail", "commit", NAME])
    require(tree_sum(jail.directory), jail.after)
    return done


def undo(jail: Changed) -> Finished:
    commit(jail)
    done = timed(["unionjail", "undo", NAME])
    require(tree_sum(jail.directory), jail.before)
    return done


def reset(jail: Changed) -> Finished:
    done = timed(["unionjail", "reset", NAME])
    require(run(["unionjail", "status", NAME]).output, "")
    return done


def review(site: Site, command: Callable[[Changed], Finished],
           make_input: Callable[[Site, Path], None]) -> Sample:
    with changed_jail(site, site.input(make_input)) as jail:
        done = command(jail)
    return Sample(done.seconds, done.cpu_seconds)


def globs(site: Site, count: int) -> list[str]:
    """Of four shapes, and matching nothing, so that the answer stays the same."""
    shapes = ["{root}/*/tree/secret{n}", "{root}/**/*.key{n}", "/**/token{n}/*", "/opt/tool{n}/*"]
    return [f"--hide={shapes[n % len(shapes)].format(root=site.root, n=n)}" for n in range(count)]


def with_options(site: Site, workload: Workload, options: Command) -> Sample:
    return time_whole(site, workload, site.input(workload.make_input), jails.unionjail(*options))


def option_races(site: Site) -> Iterator[Race]:
    options: dict[str, Command] = {
        "no option": [],
        "10 --hide": globs(site, 10),
        "2,000 --hide": globs(site, 2000),
        "--root": ["--root"],
        "--watch": ["--watch"],
        "--learn": ["--learn", site.root / "learned.policy"],
    }
    workloads = [BUILD]
    for size, make_input in TREES.items():
        workloads += [Workload(f"read-{size}-tree", make_input, TREE_SUM),
                      Workload(f"copy-{size}-tree", make_input,
                               "cp -a tree copy; chown -R $(id -u) copy; find copy | wc -l")]
    for workload in workloads:
        yield Race(workload.name, {name: ready(partial(with_options, site, workload, words))
                                   for name, words in options.items()}, repeats=3)


def races(site: Site) -> Iterator[Race]:
    for command in status, diff, export, commit, undo, reset:
        yield Race(command.__name__, {size: ready(partial(review, site, command, make_input))
                                      for size, make_input in TREES.items()}, repeats=3)
    yield from option_races(site)
