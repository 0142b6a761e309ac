"""One labelled row for each estimate: a dot with its interval, or a bar, against a floor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from barometer.site.charts import drawing
from barometer.site.charts.drawing import Band, ChartAxis, Domain, Format, Mark, Tone
from barometer.site.charts.parts import (
    AxisRow,
    Chart,
    Part,
    Plot,
    PlotRow,
    Words,
    chart,
)

_ROW_HEIGHT = 26
# A longer chart repeats its scale at the top.
_LONG = 14
# As a share of the scale, so that a bar of zero can be told from a missing one.
_THINNEST = 0.002


@dataclass(frozen=True)
class Dot:
    label: str
    # None draws nothing, and `instead` says why.
    value: float | None
    low: float | None = None
    high: float | None = None
    # Printed beside the row; by default, the value.
    text: str | None = None
    tone: Tone = "accent"
    link: str | None = None
    # A heading, printed whenever it changes from one row to the next.
    group: str = ""
    # This row's own floor, in place of the chart's.
    band: Band | None = None
    hollow: bool = False
    instead: str = ""
    # Where the value moved from, drawn as a hollow dot joined to it.
    start: float | None = None


def dot_plot(
    dots: Sequence[Dot],
    *,
    axis: str = "",
    band: Band | None = None,
    marks: Sequence[Mark] = (),
    domain: Domain | None = None,
    form: Format = drawing.tick_text,
    bars: bool = False,
    whole: bool = False,
    key: Mapping[Tone, str] | Mapping[str, str] | None = None,
) -> Chart:
    """`whole` keeps ticks to whole numbers, and `key` explains the tones, such as "ink hollow"."""
    values = [each for dot in dots for each in (dot.value, dot.low, dot.high, dot.start)]
    values += [each for dot in dots for each in drawing.reach(dot.band, ())]
    scale = ChartAxis.fit([*values, *drawing.reach(band, marks)], domain, whole)
    lines = "".join(
        drawing.upright(scale, tick, "grid" if tick else "zero") for tick in scale.ticks
    ) + drawing.mark_lines(scale, marks)
    rows: list[Part] = []
    group = ""
    for dot in dots:
        if dot.group != group:
            group = dot.group
            rows.append(Words(group, "group"))
        plot = drawing.shade(scale, dot.band or band) + lines + estimate(dot, scale, bars)
        value = "" if dot.value is None else form(round(dot.value, 2))
        text = value if dot.text is None else dot.text
        rows.append(PlotRow(dot.label, dot.link, text, Plot(_ROW_HEIGHT, plot)))
    ticks = Plot(20, drawing.tick_labels(scale, 15, form))
    keys = [(f"dot {tone}", words) for tone, words in (key or {}).items()]
    return chart(
        "dots",
        drawing.legend(band or next((dot.band for dot in dots if dot.band), None), marks, keys),
        *[AxisRow(ticks)] * (len(dots) > _LONG),
        *rows,
        AxisRow(ticks, axis),
    )


def estimate(dot: Dot, scale: ChartAxis, bars: bool = False) -> str:
    if dot.value is None:
        return f'<text class="instead" x="6" y="50%" dy="4">{escape(dot.instead)}</text>'
    shapes = ""
    if bars:
        start, end = sorted((scale.share(0), scale.share(dot.value)))
        width = drawing.percentage(max(_THINNEST, end - start))
        shapes += (
            f'<rect class="bar {dot.tone}{" hollow" * dot.hollow}" y="50%" height="14" '
            f'x="{drawing.percentage(start)}" width="{width}" transform="translate(0 -7)"/>'
        )
    if dot.low is not None and dot.high is not None:
        shapes += (
            f'<line class="interval {"ink" if bars else dot.tone}" x1="{scale.x(dot.low)}" '
            f'x2="{scale.x(dot.high)}" y1="50%" y2="50%"/>'
        )
    if dot.start is not None:
        start_x = scale.x(dot.start)
        shapes += (
            f'<line class="interval {dot.tone}" x1="{start_x}" x2="{scale.x(dot.value)}" '
            f'y1="50%" y2="50%"/><circle class="dot {dot.tone} hollow" cx="{start_x}" cy="50%" '
            'r="5.5"/>'
        )
    if not bars:
        shapes += (
            f'<circle class="dot {dot.tone}{" hollow" * dot.hollow}" '
            f'cx="{scale.x(dot.value)}" cy="50%" r="5.5"/>'
        )
    return shapes
