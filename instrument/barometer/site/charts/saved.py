"""A chart's parts, stacked into one SVG file.

Each plot is the page's own drawing in a nested <svg>, which resolves its percentages, and
saved_chart.css colours it. SVG cannot wrap text, so that alone is done here.
"""

import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from unicodedata import east_asian_width

from barometer.files.shipped import shipped
from barometer.site.charts.parts import AxisRow, Cells, Legend, Panels, Part, Plot, PlotRow, Words
from barometer.site.markup import visible

_WIDTH, _MARGIN, _LABELS, _VALUES, _GAP, _CELL = 820, 24, 210, 170, 22, 84
_SIZE, _LINE = 12.5, 15
# A letter's width as a share of its size, erring wide, since the font is the reader's.
_LETTER = 0.56
_SWATCHES = {
    "dot": '<circle class="{}" cx="7" cy="8" r="4.5"/>',
    "rule": '<line class="{}" x2="14" y1="8" y2="8"/>',
    "line": '<line class="join {}" x2="14" y1="8" y2="8"/>',
}
_BLOCK = '<rect class="{}" y="1" width="14" height="14"/>'


def svg_file(title: str, subtitle: str, parts: Sequence[Part], notes: Iterable[str]) -> str:
    widest = max((len(part.cells) for part in parts if isinstance(part, Cells)), default=0)
    stack = _Stack(max(_WIDTH, 2 * _MARGIN + _LABELS + _CELL * widest))
    stack.paragraph(title, "title", 18)
    stack.paragraph(subtitle, "soft", 13.5)
    for part in parts:
        stack.add(part)
    stack.y += 6
    for note in notes:
        stack.paragraph(note, "soft", 11.5)
    width, height = stack.width, round(stack.y + _MARGIN / 2)
    return visible(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" class="ink" fill="#1b2326" font-size="{_SIZE}" '
        f'font-family="Helvetica, Arial, Liberation Sans, sans-serif"><title>{escape(title)}'
        f'</title><style>{_style()}</style><rect class="paper" width="{width}" height="{height}"/>'
        f"{''.join(stack.drawn)}</svg>\n"
    )


class _Stack:
    def __init__(self, width: int) -> None:
        self.width, self.y = width, float(_MARGIN)
        self.drawn: list[str] = []

    def add(self, part: Part) -> None:
        left = _MARGIN + _LABELS + _GAP
        across = self.width - left - _GAP - _VALUES - _MARGIN
        match part:
            case Legend(entries):
                self._legend(entries)
            case Words(text, kind):
                self.y += 6 * (kind == "group")
                self.paragraph(text, "group" if kind == "group" else "soft")
            case Plot(height):
                self._plot(part, _MARGIN + 36, self.width - 2 * _MARGIN - 56, height)
                self.y += height + 4
            case AxisRow(ticks, title):
                self._plot(ticks, left, across, ticks.height)
                self.y += ticks.height
                self.y += self._texts([(title, left + across / 2, across, "soft middle")], 0)
            case PlotRow(label, _, text, plot):
                value = (text, left + across + _GAP, _VALUES, "soft")
                least = plot.height + 4 * bool(plot.grid)
                height = self._texts([(label, _MARGIN, _LABELS, ""), value], least)
                self._plot(plot, left, across, plot.height if plot.grid else height)
                self.y += height
            case Panels(label, _, plots):
                height = self._texts([(label, _MARGIN, _LABELS, "")], plots[0].height)
                room = (self.width - left) / len(plots)
                for at, plot in enumerate(plots):
                    self._plot(plot, left + at * room, room - _MARGIN, height)
                self.y += height
            case Cells(label, cells):
                self._cells(label, cells)

    def paragraph(self, text: str, kind: str, size: float = _SIZE) -> None:
        for line in _wrapped(text, self.width - 2 * _MARGIN, size):
            self.drawn.append(_text(line, _MARGIN, self.y + size, kind, size))
            self.y += size * 1.35
        self.y += 5 * bool(text)

    def _texts(self, texts: Iterable[tuple[str, float, float, str]], least: float) -> float:
        """Texts side by side, each with its place, room and class. Returns the height taken."""
        blocks = [(_wrapped(text, room), x, kind) for text, x, room, kind in texts]
        height = max(least, *(_LINE * len(lines) + 6 for lines, _, _ in blocks))
        for lines, x, kind in blocks:
            top = self.y + (height - _LINE * len(lines)) / 2 + 12
            self.drawn += [_text(line, x, top + _LINE * at, kind) for at, line in enumerate(lines)]
        return height

    def _cells(self, label: str, cells: Sequence[tuple[str, str]]) -> None:
        left = _MARGIN + _LABELS
        room = min(2 * _CELL, (self.width - left - _MARGIN) // max(1, len(cells)))
        tallest = max((len(_wrapped(text, room - 4)) for _, text in cells), default=1)
        height = self._texts([(label, _MARGIN, _LABELS, "")], max(26, _LINE * tallest + 6))
        for at, (kind, text) in enumerate(cells):
            x = left + room * at
            self.drawn.append(
                f'<rect class="{kind or "paper"}" x="{x}" y="{self.y:.0f}" width="{room - 2}" '
                f'height="{height - 2:.0f}"/>'
            )
            self._texts([(text, x + room / 2, room - 4, "middle")], height)
        self.y += height

    def _legend(self, entries: Sequence[tuple[str, str]]) -> None:
        x = float(_MARGIN)
        for kind, text in entries:
            room = 34 + _letters(text) * _SIZE * _LETTER * 0.92
            if x > _MARGIN and x + room > self.width - _MARGIN:
                x, self.y = _MARGIN, self.y + 19
            self._plot(Plot(16, _SWATCHES.get(kind.split()[0], _BLOCK).format(kind)), x, 14, 16)
            self.drawn.append(_text(text, x + 19, self.y + 12.5, "soft"))
            x += room
        self.y += 26 * bool(entries)

    def _plot(self, plot: Plot, x: float, width: float, height: float) -> None:
        self.drawn.append(
            f'<svg x="{x:.0f}" y="{self.y:.0f}" width="{width:.0f}" height="{height:.0f}"'
            f"{plot.view_box}>{plot.shapes}</svg>"
        )


@cache
def _style() -> str:
    return (shipped("site_templates") / "saved_chart.css").read_text(encoding="utf-8")


def _text(text: str, x: float, y: float, kind: str, size: float = _SIZE) -> str:
    font = "" if size == _SIZE else f' font-size="{size}"'
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{kind}"{font}>{escape(text)}</text>'


def _letters(text: str) -> int:
    return sum(1 + (east_asian_width(letter) == "W") for letter in text)


def _wrapped(text: str, room: float, size: float = _SIZE) -> list[str]:
    fit = room / (size * _LETTER) * len(text) / max(1, _letters(text))
    return textwrap.wrap(text, max(1, int(fit)))
