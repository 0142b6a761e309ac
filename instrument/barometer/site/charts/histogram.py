"""A distribution: a dot for each observation where they fit, and columns where they do not."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from barometer.site.charts import drawing
from barometer.site.charts.drawing import Band, ChartAxis, Domain, Format, Mark, Tone
from barometer.site.charts.parts import (
    Chart,
    Plot,
    Words,
    chart,
)

_MOST_BINS = 64
_TALLEST_STACK = 10
_HEIGHT = 90
_LARGEST_DOT = 15
_LABEL_PITCH = 17


def histogram(
    values: Iterable[float] | Mapping[float, float],
    *,
    label: str,
    axis: str = "",
    band: Band | None = None,
    marks: Sequence[Mark] = (),
    domain: Domain | None = None,
    form: Format = drawing.tick_text,
    tone: Tone = "muted",
    unit: str = "",
    whole: bool = False,
) -> Chart:
    """`values` are observations, or a weight for each value.

    `label` is read out in place of the picture. `unit` names one observation, and `whole`
    rounds to whole numbers.
    """
    weights = dict(values) if isinstance(values, Mapping) else dict(Counter(values))
    whole = whole or all(value == int(value) for value in weights)
    scale = ChartAxis.fit([*weights, *drawing.reach(band, marks)], domain, whole)
    span = scale.high - scale.low
    step = math.ceil(span / _MOST_BINS) if whole else span / 40
    bins: dict[float, float] = {}
    for value, weight in sorted(weights.items()):
        centre = round(value / step) * step
        bins[centre] = bins.get(centre, 0) + weight
    tallest = max(bins.values(), default=0)
    as_dots = tallest <= _TALLEST_STACK and all(isinstance(each, int) for each in bins.values())
    top = 6 + _LABEL_PITCH * len(marks)
    base = top + _HEIGHT + 6
    shapes = _stacks(bins, scale, base) if as_dots else _columns(bins, scale, base, step / span)
    inner = (
        drawing.shade(scale, band, str(base))
        + f'<g class="{tone} {"stacks" if as_dots else "columns"}">{shapes}</g>'
        + f'<line class="zero" x2="100%" y1="{base}" y2="{base}"/>'
        + "".join(_flag(mark, scale, at, base) for at, mark in enumerate(marks))
        + drawing.tick_labels(scale, base + 16, form)
    )
    keys = [(f"dot {tone}", f"One {unit}")] if unit and as_dots else []
    if unit and not as_dots and tallest >= 1:
        keys = [(f"block {tone}", f"Tallest column: {tallest:,.0f} {unit}s")]
    return chart(
        "histogram",
        drawing.legend(band, keys=keys),
        Plot(base + 21, inner, label),
        Words(axis),
    )


def _stacks(bins: dict[float, float], scale: ChartAxis, base: int) -> str:
    pitch = min(_LARGEST_DOT, _HEIGHT // max([1, *bins.values()]))
    return "".join(
        f'<circle cx="{scale.x(value)}" cy="{base - (level + 0.5) * pitch - 1:g}" '
        f'r="{(pitch - 1) / 2:g}"/>'
        for value, size in bins.items()
        for level in range(int(size))
    )


def _columns(bins: dict[float, float], scale: ChartAxis, base: int, pitch: float) -> str:
    tallest, width = max(bins.values()), min(pitch * 0.84, 0.04)
    columns = []
    for value, size in bins.items():
        if size:
            height = max(1.5, round(_HEIGHT * size / tallest, 1))
            columns.append(
                f'<rect x="{drawing.percentage(scale.share(value) - width / 2)}" '
                f'width="{drawing.percentage(width)}" y="{base - height:g}" height="{height:g}"/>'
            )
    return "".join(columns)


def _flag(mark: Mark, scale: ChartAxis, level: int, base: int) -> str:
    """Each mark's words get a line of their own, so that near marks cannot collide."""
    x, y = scale.x(mark.value), 2 + level * _LABEL_PITCH
    side = 'dx="-5" text-anchor="end"' if scale.share(mark.value) > 0.5 else 'dx="5"'
    return (
        f'<line class="rule d{level % drawing.DASHES}" x1="{x}" x2="{x}" y1="{y}" y2="{base}"/>'
        f'<text class="flag" x="{x}" y="{y + 11}" {side}>{escape(mark.label)}</text>'
    )
