"""The headline results as an SVG: a small bar chart for each race, each on its own scale."""
from collections.abc import Iterator
from html import escape

from bench.race import Result
from bench.tables import IDENTITIES, amount

HEADLINES = {
    ("jail", "start-up"): "Start a jail and run true",
    ("jail", "build"): "Build a C project in a jail",
    ("fresh", "read-small"): "Read every small file, fresh mount",
    ("warm", "read-small"): "Read every small file, warm mount",
    ("fresh", "untar"): "Unpack a tar, fresh mount",
    ("fresh", "python"): "Start Python, fresh mount",
    ("calls", "traced"): "Log one system call",
    ("jail", "traced-build"): "Log every call of the build",
}
COLUMNS, MARGIN, HEADING = 2, 20, 40
PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT = 430, 150, 195, 20
OURS, PEER, LIMIT = "#0969da", "#8c959f", "#d0d7de"


def colour(contender: str) -> str:
    if contender.split(",")[0] in ("unionjail", "unionfuse"):
        return OURS
    return LIMIT if contender in ("native", "overlayfs") else PEER


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def panel(x: int, y: int, title: str, race: list[Result]) -> Iterator[str]:
    longest = max((result.median for result in race if result.values), default=1)
    yield text(x, y, title, 'font-weight="bold"')
    for result in sorted(race, key=lambda r: r.median if r.values else float("inf")):
        y += ROW_HEIGHT
        width = max(1.0, BAR_WIDTH * result.median / longest) if result.values else 0
        yield text(x + LABEL_WIDTH - 8, y, result.contender, 'text-anchor="end"')
        yield (f'<rect x="{x + LABEL_WIDTH}" y="{y - 12}" width="{width:.1f}" height="14" '
               f'fill="{colour(result.contender)}"/>')
        yield text(x + LABEL_WIDTH + width + 6, y,
                   result.problem or amount(result.median, result.unit))


def chart(results: list[Result]) -> str | None:
    """For an ordinary user if the run has one. None when it has no headline race."""
    who = max(result.who for result in results)
    races = [(title, race) for key, title in HEADLINES.items()
             if (race := [r for r in results if (r.section, r.workload) == key and r.who == who])]
    if not races:
        return None
    parts = [text(MARGIN, MARGIN + 8, f"Median time {IDENTITIES[who]}. Shorter is better. "
                  "Pale bars: no sandbox, or the kernel's own overlayfs.", 'fill="#57606a"')]
    y = MARGIN + HEADING
    for first in range(0, len(races), COLUMNS):
        row = races[first:first + COLUMNS]
        for column, (title, race) in enumerate(row):
            parts += panel(MARGIN + column * PANEL_WIDTH, y, title, race)
        y += (max(len(race) for _, race in row) + 2) * ROW_HEIGHT
    size = f'width="{2 * MARGIN + COLUMNS * PANEL_WIDTH}" height="{y - ROW_HEIGHT}"'
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" '
        'fill="#24292f">', f'<rect {size} fill="#fff"/>', *parts, "</svg>", ""])
