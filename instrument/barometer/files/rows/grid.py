"""Rows under a header, whether they came from delimited text or a workbook."""

from collections.abc import Iterator
from sys import intern

from barometer.errors import BarometerError
from barometer.files.rows.header import Wanted, fold, unread
from barometer.files.rows.row import FileRow, FileRows
from barometer.files.text import trim
from barometer.wording import count

LINES_SEARCHED = 100
GridLine = tuple[int, list[str]]


def grid_rows(lines: Iterator[GridLine], source: str, unit: str, wanted: Wanted) -> FileRows:
    """The first line that holds anything is the header."""
    filled = (line for line in lines if any(map(trim, line[1])))
    at, headers = next(filled, (0, []))
    if not headers:
        raise BarometerError(f"{source}: holds no header and no rows.")
    while not trim(headers[-1]):
        headers.pop()
    found = wanted.locate(headers, f"{source}, {unit} {at}")
    rows, width, folded = [], len(headers), [*map(fold, headers)]
    for at, cells in filled:
        if len(cells) != width and (len(cells) < width or any(map(trim, cells[width:]))):
            raise BarometerError(
                f"{source}, {unit} {at}: has {count(len(cells), 'cell')}, and the header has "
                f"{width}. Give every cell, even an empty one, and put quotes around a cell that "
                "holds the separator."
            )
        # Files that were joined end to end repeat their header.
        if cells[width - 1] != headers[-1] or [*map(fold, cells[:width])] != folded:
            rows.append(FileRow(source, unit, at, {n: intern(cells[i]) for n, i in found.items()}))
    return FileRows(source, tuple(found), unread(headers, found), rows)
