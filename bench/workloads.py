"""The filesystem workloads, and their right answers."""
import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import inputs
from bench.process import Command, Failure, run, shell, timed
from bench.race import Sample, require
from bench.site import Site

IMPORTS = "argparse, json, logging, pathlib, subprocess, unittest"
TREE_SUM = "find tree -type f | sort | xargs cat | cksum"


@dataclass(frozen=True)
class Workload:
    name: str
    make_input: Callable[[Site, Path], None]
    # Runs in the input, or in a view of it. {size} is how large a file to write, in MiB.
    script: str
    # Prints what the script left, and is not timed. None: the script changes nothing.
    check: str | None = None

    def command(self, site: Site) -> list[str]:
        return shell(self.script.format(size=site.scaled(inputs.LARGE_FILE_MIB)))

    def left_behind(self, directory: Path) -> str:
        return run(shell(self.check), directory).output if self.check else ""


WALK = Workload("walk", inputs.tree, "find . -size +4 -type f | wc -l")
BUILD = Workload("build", inputs.c_project, "make -s -j2; ./program", "ls src | wc -l")
WORKLOADS = [
    WALK,
    Workload("read-small", inputs.tree, "grep -r needle . | wc -c"),
    Workload("read-large", inputs.large_file, "bench-files read large"),
    Workload("write-large", inputs.nothing, "bench-files write new 1048576 {size}",
             "bench-files read new"),
    Workload("small-writes", inputs.nothing, "bench-files write new 512 {size}00",
             "bench-files read new"),
    Workload("untar", inputs.archive, "tar -xf tree.tar", TREE_SUM),
    Workload("remove", inputs.tree, "rm -rf tree", "test ! -e tree && echo gone"),
    Workload("copy-up-small", inputs.tree, "find tree -type f -exec bench-files append {{}} +",
             TREE_SUM),
    Workload("copy-up-large", inputs.large_file, "bench-files append large",
             "bench-files read large"),
    Workload("git-status", inputs.repository, "git --no-optional-locks status --porcelain"),
    Workload("python", inputs.python_library,
             f"PYTHONPATH=lib python3 -BS -c 'import os, {IMPORTS}; "
             "print(os.path.relpath(json.__file__))'"),
    BUILD,
]
READING = [workload for workload in WORKLOADS if workload.check is None]


@functools.cache
def right_answer(site: Site, workload: Workload) -> tuple[str, str]:
    """What the script and its check print in a plain directory."""
    with site.copy_of(site.input(workload.make_input)) as directory:
        answer = run(workload.command(site), directory).output, workload.left_behind(directory)
    if not any(answer):
        raise Failure(f"{workload.name} printed nothing")
    return answer


def time_inside(site: Site, workload: Workload, directory: Path, jail: Command = ()) -> Sample:
    """The workload alone, without the start-up of the `jail` around it."""
    printed, left = right_answer(site, workload)
    done = timed([*jail, "bench-timer", *workload.command(site)], directory)
    output, _, nanoseconds = done.output.rstrip().rpartition("\n")
    require(output, printed)
    require(workload.left_behind(directory), left)
    return Sample(int(nanoseconds) / 1e9, done.cpu_seconds)


def time_whole(site: Site, workload: Workload, directory: Path, jail: Command) -> Sample:
    """The workload with the `jail`'s start-up and end. What it writes may be gone by then."""
    printed, _ = right_answer(site, workload)
    done = timed([*jail, *workload.command(site)], directory)
    require(done.output, printed)
    return Sample(done.seconds, done.cpu_seconds)
