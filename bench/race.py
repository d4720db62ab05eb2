"""A race is one workload and the contenders that take turns at it."""
import re
import statistics
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field

from bench.process import Failure, Missing


@dataclass(frozen=True)
class Sample:
    value: float
    cpu_seconds: float | None = None


# Does the work once and checks the result, or raises Failure.
Trial = Callable[[], Sample]
# Gets ready for its trials, and leaves on the stack what must be undone after the last.
Contender = Callable[[ExitStack], Trial]


@dataclass(frozen=True)
class Race:
    workload: str
    contenders: Mapping[str, Contender]
    unit: str = "seconds"
    repeats: int = 5


@dataclass
class Result:
    who: str
    section: str
    workload: str
    contender: str
    unit: str
    values: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)
    # "missing" or "failed", and why.
    problem: str = ""
    cause: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def spread(self) -> float:
        """Half the range, as a share of the median."""
        return (max(self.values) - min(self.values)) / 2 / self.median if self.median else 0

    def add(self, sample: Sample) -> None:
        self.values.append(sample.value)
        if sample.cpu_seconds is not None:
            self.cpu_seconds.append(sample.cpu_seconds)

    def give_up(self, failure: Failure) -> None:
        self.problem = "missing" if isinstance(failure, Missing) else "failed"
        self.cause = str(failure)
        self.values, self.cpu_seconds = [], []


@dataclass(frozen=True)
class Selection:
    """Regular expressions for whole names."""
    workloads: str
    contenders: str
    repeats: int | None


def ready(trial: Trial) -> Contender:
    """For a contender that needs no setting up."""
    return lambda _: trial


def require(found: object, expected: object) -> None:
    if found != expected:
        raise Failure(f"wrong result: {found!r:.200}, not {expected!r:.200}")


def turns(names: list[str], repeats: int) -> Iterator[str]:
    """Each round starts one place later, so that nobody always follows the same rival."""
    for first in range(repeats):
        for step in range(len(names)):
            yield names[(first + step) % len(names)]


def hold(race: Race, who: str, section: str, selection: Selection) -> list[Result]:
    if not re.fullmatch(selection.workloads, race.workload):
        return []
    results = {name: Result(who, section, race.workload, name, race.unit)
               for name in race.contenders if re.fullmatch(selection.contenders, name)}
    trials: dict[str, Trial] = {}
    with ExitStack() as stack:
        for name in turns(list(results), selection.repeats or race.repeats):
            if results[name].problem:
                continue
            try:
                if name not in trials:
                    trials[name] = race.contenders[name](stack)
                results[name].add(trials[name]())
            except Failure as failure:
                results[name].give_up(failure)
    return list(results.values())
