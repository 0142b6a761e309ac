"""A chart with its title, floor and source, as a file that needs no page or style sheet."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.writing import replacing
from barometer.site.charts.parts import Chart
from barometer.site.charts.saved import svg_file
from barometer.site.paths import slug

FORMATS = ("svg", "png", "pdf")


@dataclass(frozen=True, repr=False)
class Figure:
    title: str
    chart: Chart
    subtitle: str = ""
    note: str = ""
    source: str = ""
    # Names its file where the title states a finding, so that the name outlasts a revision.
    question: str = ""

    def __repr__(self) -> str:
        return f"<Figure: {self.title}>"

    @property
    def name(self) -> str:
        words = re.findall("[a-z0-9]+", (self.question or self.title).lower())
        return slug("-".join(words[:8])[:60].strip("-") or "chart")

    def svg(self) -> str:
        notes = self.note, self.source and f"Source: {self.source}"
        return svg_file(self.title, self.subtitle, self.chart.parts, notes)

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
