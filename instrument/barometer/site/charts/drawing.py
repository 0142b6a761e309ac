"""Axes, floors and legends, shared by the charts."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

from barometer.site.charts.parts import Legend

# "accent" is a finding, "muted" is noise; "second" and "third" tell groups apart.
Tone = Literal["accent", "second", "third", "muted", "ink"]
Format = Callable[[float], str]
Domain = tuple[float, float]

DASHES = 4


@dataclass(frozen=True)
class Mark:
    """A line across the chart, such as an MDE."""

    value: float
    label: str


@dataclass(frozen=True)
class Band:
    """A shaded range, such as the noise."""

    low: float
    high: float
    label: str = ""


@dataclass(frozen=True)
class ChartAxis:
    low: float
    high: float
    ticks: list[float]

    @classmethod
    def fit(
        cls, values: Iterable[float | None], domain: Domain | None = None, whole: bool = False
    ) -> "ChartAxis":
        """Round ticks over `domain`, or else over zero and the values."""
        known = [0, *(value for value in values if value is not None)]
        low, high = domain or (min(known), max(known))
        high = high if high > low else low + 1
        power = 10.0 ** math.floor(math.log10((high - low) / 6))
        step = next(power * m for m in (1, 2, 5, 10) if (high - low) / (power * m) <= 6.5)
        step = max(step, 1) if whole else step
        if not domain:
            low, high = math.floor(low / step) * step, math.ceil(high / step - 1e-9) * step
        steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        return cls(low, high, [round(at * step, 10) for at in steps])

    def share(self, value: float) -> float:
        return min(1, max(0, (value - self.low) / (self.high - self.low)))

    def x(self, value: float) -> str:
        return percentage(self.share(value))


def percentage(share: float) -> str:
    return f"{round(100 * share, 2):g}%"


def tick_text(value: float) -> str:
    return f"{value:z,g}".replace("-", "−")


def reach(band: Band | None, marks: Sequence[Mark]) -> list[float]:
    """The values that a scale must hold to show these."""
    return [*((band.low, band.high) if band else ()), *(mark.value for mark in marks)]


def upright(scale: ChartAxis, value: float, kind: str, height: str = "100%") -> str:
    x = scale.x(value)
    return f'<line class="{kind}" x1="{x}" x2="{x}" y2="{height}"/>'


def shade(scale: ChartAxis, band: Band | None, height: str = "100%") -> str:
    if not band:
        return ""
    width = percentage(max(0, scale.share(band.high) - scale.share(band.low)))
    return f'<rect class="band" x="{scale.x(band.low)}" width="{width}" height="{height}"/>'


def mark_lines(scale: ChartAxis, marks: Sequence[Mark], height: str = "100%") -> str:
    return "".join(
        upright(scale, mark.value, f"rule d{at % DASHES}", height) for at, mark in enumerate(marks)
    )


def tick_labels(scale: ChartAxis, y: int, form: Format) -> str:
    return "".join(
        f'<text class="tick" x="{scale.x(tick)}" y="{y}">{escape(form(tick))}</text>'
        for tick in scale.ticks
    )


def legend(
    band: Band | None = None, marks: Sequence[Mark] = (), keys: Iterable[tuple[str, str]] = ()
) -> Legend:
    """`keys` are further entries, each a swatch's classes and its words."""
    entries = [
        *keys,
        *([("band", band.label)] if band else []),
        *((f"rule d{at % DASHES}", mark.label) for at, mark in enumerate(marks)),
    ]
    return Legend([(kind, text) for kind, text in entries if text])
