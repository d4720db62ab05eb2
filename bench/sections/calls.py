"""What it costs to let a call pass, to deny, fake or rewrite it, and to log it."""
import errno
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import jails
from bench.process import Command, timed
from bench.race import Race, Sample, ready, require
from bench.site import Site

MILLISECONDS = 100
NATIVE_RESULT, OTHER_RESULT = 7, 9


def measure(site: Site, jail: Command, threads: int, expected: int, log: Path) -> Sample:
    done = timed([*jail, "bench-calls", str(threads), str(site.scaled(MILLISECONDS))], site.root)
    result, calls, nanoseconds = map(int, done.output.split())
    require(result, expected)
    if log in jail:
        require(log.read_text().count("lseek("), calls)
        log.unlink()
    return Sample(nanoseconds / 1e9 / calls, done.cpu_seconds / calls)


def straces(output: str | Path, *options: str) -> dict[str, Command]:
    command: Command = ["strace", "-f", "-qq", "-o", output, *options]
    return {"strace -f": command, "strace --seccomp-bpf": [*command, "--seccomp-bpf"]}


def injecting(injection: str) -> dict[str, Command]:
    """With nothing to print, since neither --deny nor --fake logs."""
    return straces("/dev/null", "--trace=lseek", "--status=none", f"--inject=lseek:{injection}")


def jobs(site: Site, log: Path) -> dict[str, tuple[int, dict[str, Command]]]:
    """For each job, the call's right result and the ways to do it."""
    return {
        "unnamed": (NATIVE_RESULT, {
            "native": [],
            "bare filter": ["bench-filter"],
            "unionjail": jails.unionjail("--fake", "getppid:1"),
            **straces("/dev/null", "--trace=getppid"),
            "proot": jails.peer(site, "proot", site.root),
        }),
        "denied": (-errno.EACCES, {
            "unionjail": jails.unionjail("--deny", "lseek:EACCES"),
            **injecting("error=EACCES"),
        }),
        "faked": (OTHER_RESULT, {
            "unionjail": jails.unionjail("--fake", f"lseek:{OTHER_RESULT}"),
            **injecting(f"retval={OTHER_RESULT}"),
        }),
        "rewritten": (OTHER_RESULT, {
            "unionjail": jails.unionjail("--set-arg", f"lseek:2={OTHER_RESULT}"),
        }),
        "traced": (NATIVE_RESULT, {
            "unionjail": jails.unionjail("--trace=lseek", "--log", log),
            **straces(log, "--trace=lseek"),
        }),
    }


def races(site: Site) -> Iterator[Race]:
    log = site.root / "calls.log"
    for job, (expected, ways) in jobs(site, log).items():
        for threads, suffix in (1, ""), (8, "-8-threads"):
            yield Race(job + suffix, {
                name: ready(partial(measure, site, jail, threads, expected, log))
                for name, jail in ways.items()})
