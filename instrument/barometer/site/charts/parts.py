"""What a chart is made of. It prints as HTML, and keeps its parts for a file of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from markupsafe import Markup

from barometer.site.markup import link


@dataclass(frozen=True)
class Legend:
    # Each a swatch's classes and its words.
    entries: Sequence[tuple[str, str]]

    def __str__(self) -> str:
        items = "".join(
            f'<li><i class="key {kind}"></i>{escape(text)}' for kind, text in self.entries
        )
        return f'<ul class="legend">{items}</ul>' if items else ""


@dataclass(frozen=True)
class Words:
    text: str
    # "group" heads the rows below it.
    kind: str = "axis-title"

    def __str__(self) -> str:
        return f'<p class="{self.kind}">{escape(self.text)}</p>' if self.text else ""


@dataclass(frozen=True)
class Plot:
    """SVG shapes, placed across in percentages and down in pixels."""

    height: float
    shapes: str
    # Read out in place of the picture.
    label: str = ""
    # For shapes placed on a grid of columns and lines, which is stretched to fit.
    grid: tuple[int, int] | None = None

    def __str__(self) -> str:
        role = f'role="img" aria-label="{escape(self.label)}"' * bool(self.label)
        role = role or 'aria-hidden="true"'
        size = f'width="100%" height="{self.height:g}"{self.view_box}'
        return f"<svg {size} {role}>{self.shapes}</svg>"

    @property
    def view_box(self) -> str:
        if not self.grid:
            return ""
        columns, lines = self.grid
        return f' class="cells" viewBox="0 -.5 {columns} {lines}" preserveAspectRatio="none"'


@dataclass(frozen=True)
class PlotRow:
    label: str
    link: str | None
    text: str
    plot: Plot

    def __str__(self) -> str:
        return (
            f'<div class="row"><span class="label">{link(self.label, self.link)}</span>'
            f'<span class="value">{escape(self.text)}</span>{self.plot}</div>\n'
        )


@dataclass(frozen=True)
class Panels:
    """A row of several plots, side by side."""

    label: str
    link: str | None
    plots: Sequence[Plot]

    def __str__(self) -> str:
        return (
            f'<div class="row"><span class="label">{link(self.label, self.link)}</span>'
            f'<div class="plots">{"".join(map(str, self.plots))}</div></div>\n'
        )


@dataclass(frozen=True)
class AxisRow:
    ticks: Plot
    title: str = ""

    def __str__(self) -> str:
        return f'<div class="row axis">{self.ticks}{Words(self.title)}</div>'


@dataclass(frozen=True)
class Cells:
    """One line of a matrix, with each cell's class and text. A page prints a real table."""

    label: str
    cells: Sequence[tuple[str, str]]


Part = Legend | Words | Plot | PlotRow | Panels | AxisRow | Cells


class Chart(Markup):
    parts: Sequence[Part] = ()


def chart(kind: str, *parts: Part, html: str | None = None) -> Chart:
    drawn = Chart(f'<div class="chart {kind}">{html or "".join(map(str, parts))}</div>')
    drawn.parts = parts
    return drawn
