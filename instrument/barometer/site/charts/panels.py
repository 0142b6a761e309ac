"""One row for each subject, with a dot on each of several scales that stand side by side."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from barometer.site.charts import drawing
from barometer.site.charts.dots import Dot, estimate
from barometer.site.charts.drawing import ChartAxis
from barometer.site.charts.parts import Chart, Panels, Part, Plot, chart

_ROW_HEIGHT, _LINE, _LETTERS = 24, 14, 14
# From +1 to −1, so that the shipped axes have their left-wing ends on the left.
_SCALE = ChartAxis(1, -1, [-1, -0.5, 0, 0.5, 1])


@dataclass(frozen=True)
class Scale:
    """A scale from −1 to +1, and the names of its two ends."""

    title: str
    low: str
    high: str


def dot_panels(
    scales: Sequence[Scale], rows: Sequence[Sequence[Dot]], *, key: Mapping[str, str]
) -> Chart:
    """Each row has a dot for each scale, and takes its label and link from the first."""
    lines = "".join(drawing.upright(_SCALE, t, "grid" if t else "zero") for t in _SCALE.ticks)
    parts: list[Part] = [Panels("", None, [_heading(scale) for scale in scales])]
    for dots in rows:
        plots = [
            Plot(
                _ROW_HEIGHT,
                lines + estimate(dot, _SCALE),
                f"{scale.title}: {dot.text or dot.instead}",
            )
            for scale, dot in zip(scales, dots, strict=True)
        ]
        parts.append(Panels(dots[0].label, dots[0].link, plots))
    legend = drawing.legend(keys=((f"dot {tone}", words) for tone, words in key.items()))
    return chart("dots panels", legend, *parts)


def _heading(scale: Scale) -> Plot:
    """Each end's name is wrapped to fit half of a panel on a phone."""
    high, low = (
        textwrap.wrap(end, _LETTERS, max_lines=3, placeholder="…")
        for end in (scale.high, scale.low)
    )
    depth = max(len(high), len(low))
    shapes = f'<text class="flag" x="50%" y="13" text-anchor="middle">{escape(scale.title)}</text>'
    for lines, place in ((high, 'class="soft end"'), (low, 'class="soft end y" x="100%"')):
        for at, line in enumerate(lines, depth - len(lines)):
            shapes += f'<text {place} y="{31 + _LINE * at}">{escape(line)}</text>'
    return Plot(24 + _LINE * depth, shapes, f"{scale.title}, from {scale.high} to {scale.low}")
