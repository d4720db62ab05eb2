"""Results as text: lines for the terminal while the run goes on, and Markdown at its end."""
import statistics
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from bench.race import Result
from bench.sections import SECTIONS
from bench.targets import Verdict

Item = TypeVar("Item")
Key = TypeVar("Key")

UNITS: dict[str, list[tuple[float, str]]] = {
    "seconds": [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
    "bytes": [(1 << 20, "MiB"), (1 << 10, "KiB"), (1, "B")],
}
FIRST_HEADING = "## Targets"
IDENTITIES = {"root": "as root", "user": "as an ordinary user"}


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def amount(value: float, unit: str) -> str:
    size, name = next((pair for pair in UNITS[unit] if value >= pair[0]), UNITS[unit][-1])
    return f"{value / size:.{0 if value >= 100 * size else 1 if value >= 10 * size else 2}f} {name}"


def cpu_time(result: Result) -> str:
    return amount(statistics.median(result.cpu_seconds), "seconds") if result.cpu_seconds else ""


def race_lines(race: list[Result]) -> Iterator[str]:
    """Ratios are against the first contender."""
    for result in race:
        label = f"  {result.workload if result is race[0] else '':22}{result.contender:22}"
        if result.problem:
            yield f"{label}{result.problem}: {result.cause}"
            continue
        ratio = f"{result.median / race[0].median:.2f}x" if any(race[0].values) else ""
        yield (f"{label}{amount(result.median, result.unit):>10} ±{result.spread:<5.0%}{ratio:>9}"
               + (f"   CPU {cpu_time(result):>8}" if result.cpu_seconds else ""))


def table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(
        f"| {' | '.join(cell.ljust(width) for cell, width in zip(row, widths))} |" for row in rows)


def targets_table(verdicts: list[Verdict]) -> str:
    identities = sorted({verdict.who for verdict in verdicts})
    rows = [["Target", "Goal", *(IDENTITIES[who].capitalize() for who in identities)]]
    for target, group in grouped(verdicts, lambda verdict: verdict.target).items():
        cells = {v.who: f"{v.figure:.2f}{v.unit} {'met' if v.met else '**missed**'}" for v in group}
        rows.append([target, group[0].goal, *(cells.get(who, "") for who in identities)])
    return table(rows)


def cell(result: Result) -> str:
    if result.problem:
        return result.problem
    return (f"{amount(result.median, result.unit)} ±{result.spread:.0%}"
            + (f" ({cpu_time(result)})" if result.cpu_seconds else ""))


def section_table(results: list[Result]) -> str:
    contenders = list(grouped(results, lambda result: result.contender))
    rows = [["", *contenders]]
    for workload, race in grouped(results, lambda result: result.workload).items():
        cells = {result.contender: cell(result) for result in race}
        rows.append([workload, *(cells.get(contender, "") for contender in contenders)])
    return table(rows)


def markdown(machine: dict[str, str], results: list[Result], verdicts: list[Verdict]) -> str:
    parts = [FIRST_HEADING, targets_table(verdicts) if verdicts else "This run measured none."]
    parts += ["## Figures", "A cell holds the median, half the range, and in brackets the CPU time "
              "of all processes, servers and tracers included."]
    for (section, who), group in sorted(
            grouped(results, lambda result: (result.section, result.who)).items(),
            key=lambda item: list(SECTIONS).index(item[0][0])):
        parts += [f"### {SECTIONS[section].title}, {IDENTITIES[who]}", section_table(group)]
    parts += ["## Machine", table([["Part", "Used"], *([*pair] for pair in machine.items())])]
    return "\n\n".join(parts) + "\n"
