"""What needs no workspace: analysing anyone's table, and reading anyone's replies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from barometer.errors import BarometerError
from barometer.files.rows import MissingColumn, rows_from_bytes
from barometer.files.rows.opening import LIMIT
from barometer.files.text import read_bytes
from barometer.publication import Publication, SiteContent, SiteSettings
from barometer.questionnaire.answer_table.replies import READ_OPTIONAL, output_line, read_row
from barometer.questionnaire.answer_table.request import Analysis
from barometer.tables import Report


def analyse_table(
    source: Sequence[Path] | Iterable[Mapping[str, Any]],
    analysis: Analysis,
    html: Path | None = None,
    command: str = "",
) -> Report:
    """The barometer's tables; with `html`, its pages too, which cite `command` as their source."""
    # `read` shares this module, and needs no NumPy.
    from barometer.importers.sources import open_source
    from barometer.questionnaire.answer_table.report import table_report, table_wave
    from barometer.questionnaire.answer_table.table import answer_table

    _check_pages_folder(html)
    reader = None
    if analysis.second_reader:
        from barometer.commands.second_reading import SecondReading

        reader = SecondReading(analysis.second_reader, analysis.records, analysis.max_cost)
    table = answer_table(open_source(source, analysis), analysis, reader.reread if reader else None)
    report = table_report(table, analysis)
    if reader:
        report = reader.counted(report, table.observations())
    if html:
        _write_pages(Publication(table_wave(table, analysis, command), report), html)
    return report


def analyse_mirror(
    path: Path, columns: Mapping[str, str], html: Path | None = None, command: str = ""
) -> Report:
    from barometer.exhibits.mirror.rating_table import analyse_ratings

    _check_pages_folder(html)
    try:
        wave, report = analyse_ratings(path, columns, command)
    except MissingColumn as error:
        raise BarometerError(
            f"{error} Name its header with --column {error.name}=HEADER."
        ) from error
    if html:
        _write_pages(Publication(wave, report), html)
    return report


def _write_pages(publication: Publication, folder: Path) -> None:
    from barometer.site import build_site
    from barometer.site.output import ANALYSIS_MANIFEST

    # With a list of its own, an analysis and a built site each refuse to replace the other's files.
    build_site(SiteContent(SiteSettings(), [publication]), folder, manifest=ANALYSIS_MANIFEST)


def _check_pages_folder(folder: Path | None) -> None:
    """Checked first, so that no time or money is spent on pages that cannot be written."""
    if folder is None:
        return
    from barometer.site.output import MANIFEST

    if (folder / MANIFEST).exists():
        raise BarometerError(
            f"{folder}: holds a site that `analyse` did not write, so nothing was changed. Give "
            "--html another folder. If these are pages of an analysis by release 0.1, delete them."
        )


def read_lines(source: Path | BinaryIO, items: int | None = None) -> Iterator[dict[str, Any]]:
    """One reading for each reply in a file or a pipe, in order."""
    piped = not isinstance(source, Path)
    data = read_bytes(source, LIMIT) if isinstance(source, Path) else source.read(LIMIT + 1)
    if not data.strip():
        return
    name = "standard input" if piped else str(source)
    for row in rows_from_bytes(data, name, required=["text"], optional=READ_OPTIONAL):
        yield output_line(row, read_row(row, items))
