"""The targets, each a figure taken from the medians of one run."""
import contextlib
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from bench.inputs import MIB
from bench.jails import PEERS
from bench.race import Result
from bench.sections.scale import SHAPES
from bench.unions import FUSE_PEERS
from bench.workloads import READING, WORKLOADS

STRACES = ["strace -f", "strace --seccomp-bpf"]
RIVALS = {"overlayfs", *FUSE_PEERS, *STRACES, *PEERS}


class Medians:
    """Of one identity. A figure that the run lacks raises LookupError."""

    def __init__(self, results: list[Result], who: str) -> None:
        self.medians = {(result.section, result.workload, result.contender): result.median
                        for result in results if result.who == who and result.values}

    def best(self, section: str, workload: str, *contenders: str) -> float:
        found = [self.medians[key] for contender in contenders
                 if (key := (section, workload, contender)) in self.medians]
        if not found:
            raise LookupError(workload)
        return min(found)

    def ratio(self, section: str, workload: str, above: list[str], below: str) -> float:
        return self.best(section, workload, *above) / self.best(section, workload, below)

    def leads_over_fuse_peers(self) -> list[float]:
        return [self.ratio("fresh", workload.name, FUSE_PEERS, "unionfuse")
                for workload in WORKLOADS]


@dataclass(frozen=True)
class Target:
    name: str
    figure: Callable[[Medians], float]
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "x"


@dataclass(frozen=True)
class Verdict:
    who: str
    target: str
    goal: str
    figure: float
    unit: str
    met: bool


def ratio(section: str, workload: str, above: list[str], below: str) -> Callable[[Medians], float]:
    return partial(Medians.ratio, section=section, workload=workload, above=above, below=below)


def filesystem_targets() -> Iterator[Target]:
    yield Target("Fresh mount: lead over the faster FUSE peer, geometric mean",
                 lambda m: statistics.geometric_mean(m.leads_over_fuse_peers()), at_least=2)
    for workload in WORKLOADS:
        yield Target(f"Fresh mount: lead over the faster FUSE peer, {workload.name}",
                     ratio("fresh", workload.name, FUSE_PEERS, "unionfuse"), at_least=1)
    for workload in READING:
        yield Target(f"Started jail: time against native, {workload.name}",
                     ratio("started", workload.name, ["unionjail"], "native"), at_most=1.15)
    for shape in SHAPES:
        yield Target(f"Time for each entry at 1M against 100k, {shape}",
                     ratio("scale", shape, ["unionfuse, 1M"], "unionfuse, 100k"), at_most=1.5)
    yield Target("Server memory for each node",
                 lambda m: max(m.best("scale", f"{shape}-memory", "unionfuse, 1M")
                               for shape in SHAPES), at_most=300, unit=" B")


def call_targets() -> Iterator[Target]:
    for threads in "", "-8-threads":
        yield Target(f"Call: time against a bare filter, unnamed{threads}",
                     ratio("calls", "unnamed" + threads, ["unionjail"], "bare filter"),
                     at_most=1.05)
        for job in "denied", "faked", "traced":
            yield Target(f"Call: lead over strace's best mode, {job}{threads}",
                         ratio("calls", job + threads, STRACES, "unionjail"), at_least=2)


def jail_targets() -> Iterator[Target]:
    for jail, build, start_up in ("unionjail", 1.3, 2.5), ("unionjail, started", 1.1, 1.2):
        yield Target(f"Build: time against native, {jail}",
                     ratio("jail", "build", [jail], "native"), at_most=build)
        yield Target(f"Start-up: time against bubblewrap, {jail}",
                     ratio("jail", "start-up", [jail], "bubblewrap"), at_most=start_up)
    yield Target("Traced build: lead over strace -f",
                 ratio("jail", "traced-build", ["strace -f"], "unionjail"), at_least=2)
    yield Target("Idle jail: CPU", lambda m: 100 * m.best("jail", "idle-cpu", "unionjail"),
                 at_most=0.01, unit="%")
    yield Target("Idle jail: resident memory",
                 lambda m: m.best("jail", "idle-memory", "unionjail") / MIB, at_most=10,
                 unit=" MiB")


def judge(target: Target, who: str, figure: float) -> Verdict:
    if target.at_least is not None:
        goal, met = f"at least {target.at_least}", figure >= target.at_least
    else:
        goal, met = f"at most {target.at_most}", figure <= (target.at_most or 0)
    return Verdict(who, target.name, goal + target.unit, figure, target.unit, met)


def verdicts(results: list[Result]) -> list[Verdict]:
    """For the targets whose figures the run has."""
    identities = {who: Medians(results, who) for who in sorted({r.who for r in results})}
    found = []
    for target in *filesystem_targets(), *call_targets(), *jail_targets():
        for who, medians in identities.items():
            with contextlib.suppress(LookupError):
                found.append(judge(target, who, target.figure(medians)))
    return found
