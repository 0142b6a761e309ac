"""A matrix of shaded cells. It is a real table with its values printed, so it needs no twin."""

import math
from collections.abc import Mapping, Sequence
from html import escape

from barometer.site.charts import drawing
from barometer.site.charts.drawing import ChartAxis, Domain, Format
from barometer.site.charts.parts import (
    Cells,
    Chart,
    Legend,
    chart,
)
from barometer.site.markup import link

Place = tuple[str, str]
_SHADES = 5


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    values: Mapping[Place, float | None],
    *,
    label: str,
    domain: Domain | None = None,
    corner: str = "",
    ends: tuple[str, str] | None = None,
    diverging: bool = False,
    form: Format = drawing.tick_text,
    texts: Mapping[Place, str] | None = None,
    links: Mapping[Place, str] | None = None,
    row_links: Mapping[str, str] | None = None,
    missing: str = "–",
) -> Chart:
    """`values`, `texts` and `links` go by (row, column); `ends` name the scale's two ends."""
    scale = ChartAxis.fit(values.values(), domain)
    ramp = "v" if diverging else "h"
    lines, parts = [], [Cells(corner, [("", column) for column in columns])]
    for row in rows:
        lines.append(f"<tr><th scope=row>{link(row, (row_links or {}).get(row))}")
        cells = []
        for column in columns:
            value = values.get((row, column))
            text = missing if value is None else form(round(value, 2))
            text = (texts or {}).get((row, column), text)
            kind = "none" if value is None else f"{ramp}{_shade(scale.share(value))}"
            lines.append(f"<td class={kind}>{link(text, (links or {}).get((row, column)))}")
            cells.append((kind, text))
        parts.append(Cells(row, cells))
    head = "".join(f"<th scope=col>{_breakable(column)}" for column in columns)
    first = f"<th scope=col>{escape(corner)}" if corner else "<td>"
    low, high = ends or (form(scale.low), form(scale.high))
    swatches = "".join(f'<i class="{ramp}{at}"></i>' for at in range(_SHADES))
    html = (
        f'<p class="ramp">{escape(low)} <span>{swatches}</span> {escape(high)}</p>'
        f'<div class="scroll" role="group" tabindex="0" aria-label="{escape(label)}">'
        f"<table><thead><tr>{first}{head}<tbody>{''.join(lines)}</table></div>"
    )
    key = Legend([(f"{ramp}0", low), (f"{ramp}{_SHADES - 1}", high)])
    return chart("heat", key, *parts, html=html)


def _shade(share: float) -> int:
    """Equal steps, as the legend draws them. A value on a boundary takes the lower."""
    return min(_SHADES - 1, max(0, math.ceil(round(share * _SHADES, 9)) - 1))


def _breakable(name: str) -> str:
    """A long id wraps at its own joints."""
    return escape(name).replace("/", "/<wbr>").replace(":", ":<wbr>")
