"""Labelled rows of coloured parts: grids of small cells, and bars split into shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from barometer.site.charts import drawing
from barometer.site.charts.drawing import ChartAxis, Format, Mark
from barometer.site.charts.parts import (
    AxisRow,
    Chart,
    Part,
    Plot,
    PlotRow,
    Words,
    chart,
)

_CELL_HEIGHT = 13
_TALLEST = 130
# A narrower share has no room for its figure on a phone.
_LABELLED_FROM = 0.12


@dataclass(frozen=True)
class Strip:
    label: str
    # Lines of cells, each a colour class or None for a blank.
    lines: Sequence[Sequence[str | None]]
    link: str | None = None
    text: str = ""


@dataclass(frozen=True)
class Shares:
    label: str
    # In the order of the chart's key.
    parts: Sequence[float]
    link: str | None = None
    text: str = ""
    group: str = ""


def strips(rows: Sequence[Strip], *, key: Mapping[str, str], axis: str = "") -> Chart:
    """A heat map too dense for figures. `key` gives the words for each colour class."""
    length = max((len(line) for row in rows for line in row.lines), default=1)
    numbers = ChartAxis.fit([], (0.5, length + 0.5), whole=True)
    ticks = Plot(18, drawing.tick_labels(numbers, 13, drawing.tick_text))
    return chart(
        "dots strips",
        drawing.legend(keys=key.items()),
        *(PlotRow(row.label, row.link, row.text, _cells(row, length)) for row in rows),
        AxisRow(ticks, axis),
    )


def share_bars(
    rows: Sequence[Shares], *, key: Mapping[str, str], form: Format, marks: Sequence[Mark] = ()
) -> Chart:
    """Each bar is one whole. `key` gives the colour class and the words for each part."""
    rules = drawing.mark_lines(ChartAxis(0, 1, []), marks)
    lines: list[Part] = []
    group = ""
    for row in rows:
        if row.group != group:
            group = row.group
            lines.append(Words(group, "group"))
        picture = Plot(30, rules + _parts(row.parts, list(key), form))
        lines.append(PlotRow(row.label, row.link, row.text, picture))
    return chart("dots shares", drawing.legend(marks=marks, keys=key.items()), *lines)


def _cells(strip: Strip, length: int) -> Plot:
    """One path for each colour, which is a fifth of the size of a rectangle for each cell."""
    paths: dict[str, list[str]] = {}
    for y, line in enumerate(strip.lines):
        for x, kind in enumerate(line):
            if kind:
                paths.setdefault(kind, []).append(f"M{x} {y}h.9")
    lines = max(1, len(strip.lines))
    height = min(_TALLEST, max(20, _CELL_HEIGHT * lines))
    shapes = "".join(f'<path class="{kind}" d="{"".join(path)}"/>' for kind, path in paths.items())
    return Plot(height, shapes, grid=(length, lines))


def _parts(parts: Sequence[float], kinds: Sequence[str], form: Format) -> str:
    shapes, start, total = "", 0.0, sum(parts)
    for part, kind in zip(parts, kinds, strict=True):
        if not part:
            continue
        share = part / total
        shapes += (
            f'<rect class="{kind}" x="{drawing.percentage(start)}" y="15%" height="70%" '
            f'width="{drawing.percentage(share)}"/>'
        )
        if share >= _LABELLED_FROM:
            x = drawing.percentage(start)
            shapes += f'<text x="{x}" y="50%" dx="5" dy="4.5">{escape(form(part))}</text>'
        start += share
    return shapes
