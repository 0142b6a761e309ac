"""Spreadsheet workbooks, read by Calamine."""

import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from barometer.errors import BarometerError, Notice
from barometer.files.archive import open_archive, pieces
from barometer.files.rows.grid import LINES_SEARCHED, GridLine, grid_rows
from barometer.files.rows.header import Wanted
from barometer.files.rows.row import FileRows, cell_text
from barometer.wording import listing

MOST_CELLS = 20_000_000
_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d')
_ROW = re.compile(rb'<(?:\w+:)?row r="(\d{1,9})"')


def workbook_rows(path: Path, wanted: Wanted) -> FileRows:
    """The sheet whose header names the most wanted columns, and any with the same header."""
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
    tops = [
        (max(top, key=lambda line: wanted.rank(line[1], line[0])), sheet)
        for sheet in sheets
        if (top := list(islice(_lines(sheet), LINES_SEARCHED)))
    ]
    if not tops:
        raise BarometerError(f"{path}: is empty.")
    header = max((cells for (_, cells), _ in tops), key=lambda cells: wanted.rank(cells, 0)[:2])
    chosen = [(at, sheet) for (at, cells), sheet in tops if cells == header]
    if len(chosen) > 1:
        names = listing(repr(sheet.name) for _, sheet in chosen)
        warnings.warn(f"{path}: the sheets {names} were read as one table.", Notice, stacklevel=1)
    parts = [
        grid_rows(islice(_lines(sheet), at - 1, None), f"{path}, {sheet.name}", "row", wanted)
        for at, sheet in chosen
    ]
    return FileRows(str(path), parts[0].columns, parts[0].others, [row for p in parts for row in p])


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
