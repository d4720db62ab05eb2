"""Running commands, and the wall time, CPU time and memory of all that they start."""
import contextlib
import os
import resource
import select
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PATIENCE_SECONDS = 600
TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")

Command = Sequence[str | Path]


class Failure(Exception):
    """A contender broke, or gave a wrong result."""


class Missing(Failure):
    """A contender is not installed."""


@dataclass(frozen=True)
class Finished:
    seconds: float
    cpu_seconds: float
    output: str
    status: int


def stat_fields(pid: int) -> list[str]:
    """The fields of proc(5) that follow the name, from the state on; none if it has gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
    except OSError:
        return []


def descendants() -> dict[int, list[str]]:
    """A worker is a subreaper, so servers that detach themselves are among these."""
    everyone = {int(name): stat_fields(int(name)) for name in os.listdir("/proc") if name.isdigit()}
    found: dict[int, list[str]] = {}
    parents = {os.getpid()}
    while parents:
        children = {pid: fields for pid, fields in everyone.items()
                    if fields and int(fields[1]) in parents}
        found |= children
        parents = set(children)
    return found


def cpu_seconds() -> float:
    """Used so far by all our descendants, living and dead."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    reaped = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = reaped.ru_utime + reaped.ru_stime
    for pid, fields in descendants().items():
        total += (int(fields[13]) + int(fields[14])) / TICKS_PER_SECOND
        with contextlib.suppress(OSError):
            # The clock that clock_getcpuclockid(3) gives.
            total += time.clock_gettime(~pid << 3 | 2)
    return total


def memory_bytes(pid: int, kind: str) -> int:
    """A line of /proc/PID/status, such as VmRSS. A zombie has none."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(kind + ":"))


def end_descendants() -> None:
    for pid in descendants():
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def wait_until_alone() -> None:
    """So that a server that is still tidying up does not run into the next sample."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while any(fields[0] in "RD" for fields in descendants().values()):
        if time.monotonic() > deadline:
            raise Failure("a process keeps running")
        time.sleep(0.002)


def finishes(child: "subprocess.Popen[bytes]") -> bool:
    """Popen.wait(timeout) polls, which would round the time up."""
    pidfd = os.pidfd_open(child.pid)
    in_time = bool(select.select([pidfd], [], [], PATIENCE_SECONDS)[0])
    os.close(pidfd)
    if not in_time:
        child.kill()
    child.wait()
    return in_time


def run(command: Command, cwd: Path | None = None, check: bool = True) -> Finished:
    """Output goes to files: a pipe would stay open in a server that detaches itself."""
    if not shutil.which(command[0]):
        raise Missing(f"{command[0]} is not installed")
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=output,
                                 stderr=errors)
        in_time = finishes(child)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if not in_time or (check and child.returncode):
            cause = errors.read().decode(errors="replace").strip()[-300:] if in_time else "timeout"
            raise Failure(f"{shlex.join(map(str, command))[:100]}: "
                          f"status {child.returncode}: {cause!r}")
        return Finished(seconds, 0, output.read().decode(errors="replace"), child.returncode)


def timed(command: Command, cwd: Path | None = None, check: bool = True) -> Finished:
    """run(), on a quiet machine and with the CPU time of every server and tracer."""
    wait_until_alone()
    before = cpu_seconds()
    done = run(command, cwd, check)
    return Finished(done.seconds, cpu_seconds() - before, done.output, done.status)


def shell(script: str) -> list[str]:
    return ["sh", "-ec", script]
