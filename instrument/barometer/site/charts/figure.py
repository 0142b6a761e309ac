"""A chart with its title, floor and source, as a file that needs no page or style sheet."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from os import PathLike
from pathlib import Path
from unicodedata import east_asian_width
from xml.etree import ElementTree

from barometer.errors import BarometerError
from barometer.files.shipped import shipped
from barometer.files.writing import replacing
from barometer.site.charts.parts import AxisRow, Cells, Chart, Legend, Part, Plot, PlotRow, Words
from barometer.site.markup import visible
from barometer.site.paths import slug

FORMATS = ("svg", "png", "pdf")

_WIDTH, _MARGIN, _LABELS, _VALUES, _GAP = 820, 24, 210, 170, 22
_CELL = 84
_SIZE = 12.5
# A letter's width as a share of its size, erring wide, since the font is the reader's.
_LETTER = 0.56
_TONES = ("accent", "second", "third", "muted", "ink")
_DARK_FILLS = {"h4", "v0", "v4", "firm"}
_FILLS = {"none": "band", "tied": "tie", "flip": "ink"}
# What charts.css says of each class, as the attributes that every SVG reader understands.
_STYLES = {
    "tick": "fill={soft};text-anchor=middle",
    "y": "text-anchor=end",
    "instead": "fill={soft};font-style=italic",
    "flag": "font-weight=bold",
    "symbol": "font-weight=bold;text-anchor=middle;font-size=15",
    "grid": "stroke={line}",
    "zero": "stroke={muted}",
    "rule": "stroke={ink};stroke-width=1.5",
    "d1": "stroke-dasharray=6 4",
    "d2": "stroke-dasharray=2 3",
    "d3": "stroke-dasharray=7 3 2 3;stroke={second}",
    "dot": "fill={tone};stroke={tone};stroke-width=1.5",
    "bar": "fill={tone};stroke={tone};stroke-width=1.5;transform=translate(0 -7)",
    "hollow": "fill=#fff",
    "interval": "stroke={tone};stroke-width=2",
    "join": "stroke={tone};stroke-width=2",
    "whisker": "stroke={tone};stroke-width=2;stroke-opacity=.45",
    "stacks": "fill={tone}",
    "columns": "fill={tone}",
    "block": "fill={tone}",
}


@dataclass(frozen=True, repr=False)
class Figure:
    title: str
    chart: Chart
    subtitle: str = ""
    note: str = ""
    source: str = ""

    def __repr__(self) -> str:
        return f"<Figure: {self.title}>"

    @property
    def name(self) -> str:
        return slug(
            "-".join(re.findall("[a-z0-9]+", self.title.lower())[:8])[:60].strip("-") or "chart"
        )

    def svg(self) -> str:
        widest = max((len(p.cells) for p in self.chart.parts if isinstance(p, Cells)), default=0)
        sheet = _Sheet(max(_WIDTH, 2 * _MARGIN + _LABELS + _CELL * widest))
        sheet.paragraph(self.title, 18, 'font-weight="bold"')
        sheet.paragraph(self.subtitle, 13.5)
        for part in self.chart.parts:
            sheet.add(part)
        sheet.y += 6
        sheet.paragraph(self.note, 11.5)
        sheet.paragraph(self.source and f"Source: {self.source}", 11.5)
        width, height = sheet.width, round(sheet.y + _MARGIN / 2)
        return visible(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" font-size="{_SIZE}" '
            f'font-family="Helvetica, Arial, Liberation Sans, sans-serif" fill="{_colours()["ink"]}'
            f'"><title>{escape(self.title)}</title>'
            f'<rect width="{width}" height="{height}" fill="#fff"/>{"".join(sheet.drawn)}</svg>\n'
        )

    _repr_svg_ = svg

    def save(self, path: str | PathLike[str]) -> Path:
        """Write a .svg, .png or .pdf file."""
        file = Path(path).expanduser()
        content = encoded(self, file)
        try:
            with replacing(file) as scratch:
                scratch.write_bytes(content)
        except OSError as error:
            raise BarometerError(f"{file}: cannot be written: {error.strerror}.") from error
        return file


def encoded(figure: Figure, file: Path) -> bytes:
    """In the format that the file's name asks for."""
    kind, svg = file.suffix[1:].lower(), figure.svg().encode(errors="replace")
    if kind not in FORMATS:
        raise BarometerError(f"{file}: a chart's name must end in .svg, .png or .pdf.")
    if kind == "svg":
        return svg
    try:
        import vl_convert
    except ImportError as error:
        raise BarometerError(
            f"{file}: PNG and PDF need an extra: pip install 'barometer[charts]'. SVG does not."
        ) from error
    if kind == "png":
        return vl_convert.svg_to_png(svg.decode(), scale=2)
    return vl_convert.svg_to_pdf(svg.decode())


class _Sheet:
    """Lays parts out from the top down."""

    def __init__(self, width: int) -> None:
        self.width, self.y = width, float(_MARGIN)
        self.drawn: list[str] = []

    def add(self, part: Part) -> None:
        left = _MARGIN + _LABELS + _GAP
        across = self.width - left - _GAP - _VALUES - _MARGIN
        match part:
            case Legend(entries):
                self._legend(entries)
            case Words(text, "group"):
                self.y += 6
                self.paragraph(text, _SIZE, 'font-weight="bold"')
            case Words(text):
                self.paragraph(text, _SIZE)
            case Plot():
                self._plot(part, _MARGIN + 36, self.width - 2 * _MARGIN - 56, part.height)
                self.y += part.height + 4
            case AxisRow(ticks, title):
                self._plot(ticks, left, across, ticks.height)
                self.y += ticks.height
                self._row([(title, left + across / 2, across, _soft("middle"))], 0)
            case PlotRow(label, _, text, plot):
                texts = [
                    (label, _MARGIN, _LABELS, ""),
                    (text, left + across + _GAP, _VALUES, _soft()),
                ]
                top, height = self.y, self._row(texts, plot.height + 4 * bool(plot.grid))
                self.y = top
                self._plot(plot, left, across, plot.height if plot.grid else height)
                self.y += height
            case Cells(label, cells):
                self._cells(label, cells)

    def paragraph(self, text: str, size: float, style: str = "") -> None:
        for line in _wrapped(text, self.width - 2 * _MARGIN, size):
            self._text(line, _MARGIN, self.y + size, f'font-size="{size}" {style or _soft()}')
            self.y += size * 1.35
        self.y += 5 * bool(text)

    def _text(self, text: str, x: float, y: float, style: str) -> None:
        self.drawn.append(f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>')

    def _row(self, texts: Iterable[tuple[str, float, float, str]], least: float) -> float:
        """Texts side by side, each with its place, room and style. Returns the height taken."""
        blocks = [(_wrapped(text, room), x, style) for text, x, room, style in texts]
        height = max(least, *(15 * len(lines) + 6 for lines, _, _ in blocks))
        for lines, x, style in blocks:
            for at, line in enumerate(lines):
                self._text(line, x, self.y + (height - 15 * len(lines)) / 2 + 15 * at + 12, style)
        self.y += height
        return height

    def _cells(self, label: str, cells: Sequence[tuple[str, str]]) -> None:
        left, top, behind = _MARGIN + _LABELS, self.y, len(self.drawn)
        room = min(2 * _CELL, (self.width - left - _MARGIN) // max(1, len(cells)))
        texts = [(label, float(_MARGIN), float(_LABELS), "")]
        for at, (kind, text) in enumerate(cells):
            style = 'text-anchor="middle"' + ' fill="#fff"' * (kind in _DARK_FILLS)
            texts.append((text, left + room * (at + 0.5), room - 4, style))
        height = self._row(texts, 26)
        self.drawn[behind:behind] = [
            f'<rect x="{left + room * at}" y="{top:.0f}" width="{room - 2}" '
            f'height="{height - 2:.0f}" fill="{_colours()[kind]}"/>'
            for at, (kind, _) in enumerate(cells)
            if kind in _colours()
        ]

    def _legend(self, entries: Sequence[tuple[str, str]]) -> None:
        x = float(_MARGIN)
        for kind, text in entries:
            room = 34 + _letters(text) * _SIZE * _LETTER * 0.92
            if x > _MARGIN and x + room > self.width - _MARGIN:
                x, self.y = _MARGIN, self.y + 19
            swatch = {
                "dot": f'<circle class="{kind}" cx="7" cy="8" r="4.5"/>',
                "rule": f'<line class="{kind}" x2="14" y1="8" y2="8"/>',
                "line": f'<line class="join {kind[5:]}" x2="14" y1="8" y2="8"/>',
            }.get(kind.split()[0], f'<rect class="{kind}" y="1" width="14" height="14"/>')
            self._plot(Plot(16, swatch), x, 14, 16)
            self._text(text, x + 19, self.y + 12.5, _soft())
            x += room
        self.y += 26 * bool(entries)

    def _plot(self, plot: Plot, x: float, width: float, height: float) -> None:
        group = ElementTree.fromstring(f"<g>{visible(plot.shapes)}</g>".encode(errors="replace"))
        _resolve(group, width, height, "ink")
        place = f"translate({x:.0f} {self.y:.1f})"
        if plot.grid:
            place += f" scale({width / plot.grid[0]:.3f} {height / plot.grid[1]:.3f})"
            place += " translate(0 .5)"
        group.set("transform", place)
        self.drawn.append(ElementTree.tostring(group, encoding="unicode"))


def _resolve(group: ElementTree.Element, width: float, height: float, tone: str) -> None:
    """Turn percentages into pixels, and classes into attributes."""
    colours, on_dark = _colours(), False
    for shape in group:
        for name, value in shape.items():
            if value.endswith("%"):
                whole = height if name in ("y", "y1", "y2", "cy", "height") else width
                shape.set(name, f"{round(whole * float(value[:-1]) / 100, 1):g}")
        classes = shape.attrib.pop("class", "").split()
        own = next((each for each in classes if each in _TONES), tone)
        if shape.tag == "text" and on_dark:
            shape.set("fill", "#fff")
        on_dark = bool(_DARK_FILLS & {*classes})
        for each in classes:
            if style := _STYLES.get(each):
                pairs = style.format(tone=colours[own], **colours).split(";")
                shape.attrib.update(pair.partition("=")[::2] for pair in pairs)
            elif each not in _TONES and (colour := colours.get(_FILLS.get(each, each))):
                stroke = {"stroke": colour, "stroke-width": ".9"}
                shape.attrib |= stroke if shape.tag == "path" else {"fill": colour}
        _resolve(shape, width, height, own)


@cache
def _colours() -> dict[str, str]:
    """The shipped style sheet's light colours, which come first in it."""
    css = (shipped("site_templates") / "assets/site.css").read_text(encoding="utf-8")
    return dict(re.findall(r"--(\w+): (#\w+)", css.partition("}")[0]))


def _soft(anchor: str = "") -> str:
    return f'fill="{_colours()["soft"]}"' + f' text-anchor="{anchor}"' * bool(anchor)


def _letters(text: str) -> int:
    return sum(1 + (east_asian_width(letter) == "W") for letter in text)


def _wrapped(text: str, room: float, size: float = _SIZE) -> list[str]:
    fit = room / (size * _LETTER) * len(text) / max(1, _letters(text))
    return textwrap.wrap(text, max(1, int(fit)))
