"""Values over a run of waves or days, with gaps where nothing was measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from barometer.site.charts import drawing
from barometer.site.charts.drawing import Band, ChartAxis, Domain, Format, Mark, Tone
from barometer.site.charts.parts import (
    Chart,
    Plot,
    Words,
    chart,
)

_TONES: tuple[Tone, ...] = ("accent", "second", "third", "ink", "muted")
_TOP = 20
# The letters of tick labels that fit across a phone.
_LETTERS = 34


@dataclass(frozen=True)
class Point:
    # None breaks the line.
    value: float | None
    low: float | None = None
    high: float | None = None
    # A character or two above the point, such as "†"; explain it in the figure's note.
    symbol: str = ""
    hollow: bool = False
    # This step's own floor, in place of the chart's.
    band: Band | None = None


@dataclass(frozen=True)
class Line:
    label: str
    # One for each step; None is a gap.
    points: Sequence[Point | float | None]
    tone: Tone | None = None


def line_chart(
    steps: Sequence[str],
    lines: Sequence[Line],
    *,
    label: str,
    axis: str = "",
    band: Band | None = None,
    marks: Sequence[Mark] = (),
    domain: Domain | None = None,
    form: Format = drawing.tick_text,
    height: int = 200,
    whole: bool = False,
    events: Mapping[int, str] | None = None,
    legend: bool = True,
) -> Chart:
    """Steps are evenly spaced. Beyond five lines, draw one small chart for each.

    `events` puts a symbol above a step, by its index. Without `legend`, only the chart's own file
    has one.
    """
    series = [[p if isinstance(p, Point) else Point(p) for p in line.points] for line in lines]
    values = [
        value
        for points in series
        for p in points
        for value in (p.value, p.low, p.high, *drawing.reach(p.band, ()))
    ]
    scale = ChartAxis.fit([*values, *drawing.reach(band, marks)], domain, whole)
    plot = _Plot(scale, max(1, len(steps)), height)
    tones = [line.tone or _TONES[at % len(_TONES)] for at, line in enumerate(lines)]
    parts = [plot.band(band, 0, len(steps))] if band else []
    parts += [plot.band(p.band, at, 1) for each in series for at, p in enumerate(each) if p.band]
    parts += [plot.gridline(tick, form) for tick in scale.ticks[:: 1 if height > 120 else 2]]
    parts += [plot.level(m.value, f"rule d{at % drawing.DASHES}") for at, m in enumerate(marks)]
    parts += [plot.event(at, symbol) for at, symbol in (events or {}).items()]
    for at, (points, tone) in enumerate(zip(series, tones, strict=True)):
        # Lines step aside a little, so that equal values and intervals stay visible.
        shift = (at - (len(series) - 1) / 2) * 5
        parts.append(f'<g class="{tone}" transform="translate({shift:g})">{plot.line(points)}</g>')
    parts.append(plot.step_labels(steps, _LETTERS if height > 120 else _LETTERS * 2 // 3))
    keys = [(f"line {tone}", line.label) for line, tone in zip(lines, tones, strict=True)]
    floor = band or next((p.band for points in series for p in points if p.band), None)
    key = drawing.legend(floor, marks, keys if len(lines) > 1 else ())
    body = Words(axis), Plot(_TOP + height + 24, "".join(parts), label)
    return chart("lines", key, *body, html=None if legend else "".join(map(str, body)))


@dataclass(frozen=True)
class _Plot:
    scale: ChartAxis
    steps: int
    height: int

    def x(self, step: float) -> str:
        return drawing.percentage((step + 0.5) / self.steps)

    def y(self, value: float) -> float:
        return round(_TOP + self.height * (1 - self.scale.share(value)), 1)

    def level(self, value: float, kind: str) -> str:
        return f'<line class="{kind}" x2="100%" y1="{self.y(value):g}" y2="{self.y(value):g}"/>'

    def gridline(self, tick: float, form: Format) -> str:
        text = f'<text class="tick y" x="-6" y="{self.y(tick) + 4:g}">{escape(form(tick))}</text>'
        return self.level(tick, "grid" if tick else "zero") + text

    def event(self, step: int, symbol: str) -> str:
        x = self.x(step)
        return (
            f'<line class="zero d2" x1="{x}" x2="{x}" y1="{_TOP - 4}" y2="{_TOP + self.height}"/>'
            f'<text class="symbol" x="{x}" y="{_TOP - 7}">{escape(symbol)}</text>'
        )

    def band(self, band: Band, first: int, steps: int) -> str:
        return (
            f'<rect class="band" x="{self.x(first - 0.5)}" y="{self.y(band.high):g}" '
            f'width="{drawing.percentage(steps / self.steps)}" '
            f'height="{max(0, self.y(band.low) - self.y(band.high)):.1f}"/>'
        )

    def line(self, points: Sequence[Point]) -> str:
        joins = [
            f'<line class="join" x1="{self.x(at)}" x2="{self.x(at + 1)}" '
            f'y1="{self.y(a.value):g}" y2="{self.y(b.value):g}"/>'
            for at, (a, b) in enumerate(pairwise(points))
            if a.value is not None and b.value is not None
        ]
        return "".join([*joins, *(self._point(at, point) for at, point in enumerate(points))])

    def step_labels(self, steps: Sequence[str], letters: int) -> str:
        """As many as fit a narrow screen, counting back from the newest."""
        fit = max(2, letters // (max(map(len, steps), default=0) + 1))
        every = max(1, -(-len(steps) // fit))
        return "".join(
            f'<text class="tick" x="{self.x(at)}" y="{_TOP + self.height + 18}">'
            f"{escape(steps[at] if len(steps[at]) <= 18 else steps[at][:17] + '…')}</text>"
            for at in range(len(steps) - 1, -1, -every)
        )

    def _point(self, at: int, point: Point) -> str:
        x, shapes = self.x(at), ""
        y = self.y(self.scale.low if point.value is None else point.value)
        if point.low is not None and point.high is not None:
            shapes += (
                f'<line class="whisker" x1="{x}" x2="{x}" '
                f'y1="{self.y(point.low):g}" y2="{self.y(point.high):g}"/>'
            )
        if point.value is not None:
            shapes += f'<circle class="dot{" hollow" * point.hollow}" cx="{x}" cy="{y:g}" r="4"/>'
        if point.symbol:
            shapes += f'<text class="symbol" x="{x}" y="{y - 8:g}">{escape(point.symbol)}</text>'
        return shapes
