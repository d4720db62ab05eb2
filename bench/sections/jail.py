"""The whole jail: start-up, a build, a traced build, and doing nothing."""
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from bench import inputs, jails
from bench.process import (Command, Failure, cpu_seconds, descendants, memory_bytes, timed,
                           wait_until_alone)
from bench.race import Contender, Race, Sample, Trial, ready
from bench.sections.filesystem import warmed
from bench.site import Site
from bench.workloads import BUILD, time_whole

# A new jail looks the base over once, when it starts to watch it.
SETTLING_SECONDS = 0.5
IDLE_SECONDS = 1.0

# Runs something under the jail that it gets, which depends on the directory that it chooses.
Job = Callable[[Site, Callable[[Path], Command]], Sample]


def start_up(site: Site, jail: Callable[[Path], Command]) -> Sample:
    directory = site.input(inputs.nothing)
    done = timed([*jail(directory), "true"], directory)
    return Sample(done.seconds, done.cpu_seconds)


def build(site: Site, jail: Callable[[Path], Command]) -> Sample:
    with site.copy_of(site.input(BUILD.make_input)) as directory:
        return time_whole(site, BUILD, directory, jail(directory))


def start_up_when_started(site: Site, stack: ExitStack) -> Trial:
    jail = stack.enter_context(jails.started())
    return warmed(partial(start_up, site, lambda _: jail))


def build_when_started(site: Site, stack: ExitStack) -> Trial:
    directory = site.input(BUILD.make_input)
    jail = stack.enter_context(jails.started())

    def trial() -> Sample:
        jails.reset_started()
        return time_whole(site, BUILD, directory, jail)

    return warmed(trial)


def everyone(site: Site, job: Job, when_started: Contender) -> dict[str, Contender]:
    return {
        "native": ready(partial(job, site, lambda _: [])),
        "unionjail": ready(partial(job, site, lambda _: jails.unionjail())),
        "unionjail, started": when_started,
        **{name: ready(partial(job, site, partial(jails.peer, site, name)))
           for name in jails.PEERS},
    }


def traced_build(site: Site, tracer: Command, log: Path) -> Sample:
    sample = build(site, lambda _: tracer)
    # The compiler's driver, the compiler and the assembler, for each file.
    if log.read_text(errors="replace").count("execve(") < 3 * site.scaled(inputs.C_FILES):
        raise Failure("the log lacks some of the programs that ran")
    log.unlink()
    return sample


@contextmanager
def idle_jail(site: Site) -> Iterator[None]:
    with subprocess.Popen([*jails.unionjail(), "cat"], cwd=site.root, bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jail:
        assert jail.stdin and jail.stdout
        jail.stdin.write(b"ready\n")
        if jail.stdout.readline() != b"ready\n":
            raise Failure("the jail did not start")
        wait_until_alone()
        yield
        jail.stdin.close()


def idle_cpu(site: Site) -> Sample:
    """For each second of idling."""
    with idle_jail(site):
        time.sleep(SETTLING_SECONDS)
        before, seconds = cpu_seconds(), IDLE_SECONDS * min(site.size, 1)
        time.sleep(seconds)
        return Sample(max(cpu_seconds() - before, 0) / seconds)


def idle_memory(site: Site) -> Sample:
    """The sum of resident sets, in which a shared page counts once for each process."""
    with idle_jail(site):
        return Sample(sum(memory_bytes(pid, "VmRSS") for pid in descendants()
                          if Path(f"/proc/{pid}/comm").read_text() != "cat\n"))


def races(site: Site) -> Iterator[Race]:
    log = site.root / "build.log"
    tracers: dict[str, Command] = {"unionjail": jails.unionjail("--trace", "--log", log),
                                   "strace -f": ["strace", "-f", "-qq", "-o", log]}
    yield Race("start-up", everyone(site, start_up, partial(start_up_when_started, site)),
               repeats=21)
    yield Race("build", everyone(site, build, partial(build_when_started, site)), repeats=3)
    yield Race("traced-build", {name: ready(partial(traced_build, site, tracer, log))
                                for name, tracer in tracers.items()}, repeats=3)
    yield Race("idle-cpu", {"unionjail": ready(partial(idle_cpu, site))}, repeats=1)
    yield Race("idle-memory", {"unionjail": ready(partial(idle_memory, site))}, "bytes", 3)
