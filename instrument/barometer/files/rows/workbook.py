"""Spreadsheet workbooks, read by Calamine."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from barometer.errors import BarometerError, Notice
from barometer.files.archive import open_archive, pieces
from barometer.files.rows.grid import LINES_SEARCHED, GridLine, grid_rows
from barometer.files.rows.header import MissingColumn, Opener, Wanted
from barometer.files.rows.row import FileRows, Skipped, cell_text, joined
from barometer.files.text import trim
from barometer.wording import listing

MOST_CELLS = 20_000_000
_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d')
_ROW = re.compile(rb'<(?:\w+:)?row r="(\d{1,9})"')


def worksheets(path: Path) -> dict[str, Opener]:
    """A way to read each sheet that holds anything, by the sheet's name."""
    _check_size(path)
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except CalamineError as error:
        raise BarometerError(
            f"{path}: is not a workbook that can be read ({error}). Save the sheet as CSV UTF-8; "
            "or, if this is an archive, unpack it and give its folder."
        ) from error
    filled = [sheet for sheet in sheets if any(trim("".join(row)) for _, row in _lines(sheet))]
    if not filled:
        raise BarometerError(f"{path}: is empty.")
    return {sheet.name: partial(_sheet_rows, sheet, f"{path}, {sheet.name}") for sheet in filled}


def workbook_rows(path: Path, wanted: Wanted) -> FileRows:
    """Every sheet that has the required columns, as one table."""
    parts: dict[str, FileRows] = {}
    lacking: dict[str, MissingColumn] = {}
    for name, opener in worksheets(path).items():
        try:
            parts[name] = opener(wanted)
        except MissingColumn as error:
            lacking[name] = error
    nearest = max(lacking.values(), key=lambda error: error.share_found, default=None)
    # A sheet with most of the columns holds data under a misspelt header.
    if nearest and (not parts or nearest.share_found > 0.5):
        raise nearest
    if len(parts) > 1:
        names = listing(map(repr, parts))
        warnings.warn(f"{path}: the sheets {names} were read as one table.", Notice, stacklevel=1)
    skipped = [
        Skipped(f"{path}, {name}", f"a sheet with no column '{error.name}'")
        for name, error in lacking.items()
    ]
    for each in skipped:
        warnings.warn(f"{each.place}: was not read: {each.reason}.", Notice, stacklevel=1)
    whole = joined(str(path), list(parts.values()))
    return replace(whole, skipped=(*whole.skipped, *skipped))


def _sheet_rows(sheet: CalamineSheet, source: str, wanted: Wanted) -> FileRows:
    top = list(islice(_lines(sheet), LINES_SEARCHED))
    at, _ = max(top, key=lambda line: wanted.rank(line[1], line[0]))
    return grid_rows(top[: at - 1], islice(_lines(sheet), at - 1, None), source, "row", wanted)


def _lines(sheet: CalamineSheet) -> Iterator[GridLine]:
    rows = sheet.iter_rows() if sheet.height else ()
    return enumerate(([*map(cell_text, cells)] for cells in rows), 1)


def _check_size(path: Path) -> None:
    """Calamine fills in the whole rectangle, which one stray cell can make enormous."""
    with open_archive(path) as archive:
        for name in archive.namelist():
            letters, rows = {b"A"}, 1
            for before, piece in pairwise(chain([b""], pieces(archive, name))):
                letters.update(_COLUMN.findall(text := before[-30:] + piece))
                rows = max([rows, *map(int, _ROW.findall(text))])
            last = max(letters, key=lambda each: (len(each), each))
            if rows * sum((c - 64) * 26**at for at, c in enumerate(last[::-1])) > MOST_CELLS:
                raise BarometerError(
                    f"{path}: a sheet reaches to {last.decode()}{rows}, over the limit of "
                    f"{MOST_CELLS:,} cells. Delete stray cells, or save the sheet as CSV UTF-8."
                )
