"""Rows under a header, whether they came from delimited text or a workbook."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from sys import intern

from barometer.errors import BarometerError
from barometer.files.rows.header import Wanted, fold, unread
from barometer.files.rows.row import FileRow, FileRows, Skipped, parse_number, quoted
from barometer.files.text import not_available, trim
from barometer.wording import count

LINES_SEARCHED = 100
GridLine = tuple[int, list[str]]
# The rows under the header that the lines above it are compared with.
_SAMPLE = 1000
# Qualtrics spells these headers out again in its second row, as "Start Date" and "Response ID".
_QUALTRICS_HEADERS = {"StartDate", "RecordedDate", "ResponseId"}


class DataAboveHeader(BarometerError):
    """Either rows were pasted above the header, or what was taken for the header is a row."""


def grid_rows(
    above: Sequence[GridLine], lines: Iterator[GridLine], source: str, unit: str, wanted: Wanted
) -> FileRows:
    """The first of `lines` that holds anything is the header, and `above` stands before it."""
    filled = (line for line in lines if any(map(trim, line[1])))
    start, headers = next(filled, (0, []))
    if not headers:
        raise BarometerError(f"{source}: holds no header and no rows.")
    while not trim(headers[-1]):
        headers.pop()
    found = wanted.locate(headers, f"{source}, {unit} {start}")
    top = list(islice(filled, _SAMPLE))
    extra = top[: _qualtrics_rows(headers, top)]
    body = top[len(extra) :]
    titles = [line for line in above if any(map(trim, line[1]))]
    if at := _first_data_line(titles, body, len(headers)):
        raise DataAboveHeader(
            f"{source}, {unit} {at}: looks like data, but stands above the header on {unit} "
            f"{start}. Move the header to the top, or remove what is above it."
        )
    rows, width, folded = [], len(headers), [*map(fold, headers)]
    for at, cells in chain(body, filled):
        if len(cells) != width and (len(cells) < width or any(map(trim, cells[width:]))):
            raise BarometerError(
                f"{source}, {unit} {at}: has {count(len(cells), 'cell')}, and the header has "
                f"{width}. Give every cell, even an empty one, and put quotes around a cell that "
                "holds the separator."
            )
        # Files that were joined end to end repeat their header.
        if cells[width - 1] != headers[-1] or [*map(fold, cells[:width])] != folded:
            rows.append(FileRow(source, unit, at, {n: intern(cells[i]) for n, i in found.items()}))
    skipped = []
    if titles:
        opening = quoted(" ".join(filter(None, map(trim, titles[0][1]))), 40)
        reason = f"text above the header, starting {opening}"
        skipped.append(Skipped(_span(source, unit, titles), reason))
    if extra:
        skipped.append(Skipped(_span(source, unit, extra), "part of Qualtrics's header"))
    texts = extra[0][1] if extra and not _is_import_row(extra[0][1]) else []
    labels = {name: trim(texts[i]) for name, i in found.items() if i < len(texts)}
    return FileRows(source, tuple(found), unread(headers, found), rows, tuple(skipped), labels)


def _span(source: str, unit: str, lines: Sequence[GridLine]) -> str:
    first, last = lines[0][0], lines[-1][0]
    return f"{source}, {unit} {first}" if first == last else f"{source}, {unit}s {first} to {last}"


def _qualtrics_rows(headers: Sequence[str], top: Sequence[GridLine]) -> int:
    """How many more header rows follow: the questions' text, and (except in Excel) their ids."""
    for number, (_, cells) in enumerate(top[:2], 1):
        if _is_import_row(cells):
            return number
    pairs = zip(headers, top[0][1] if top else (), strict=False)
    return int(any(name in _QUALTRICS_HEADERS and fold(name) == fold(cell) for name, cell in pairs))


def _is_import_row(cells: Sequence[str]) -> bool:
    return any(cell.startswith('{"ImportId"') for cell in cells)


def _first_data_line(titles: Sequence[GridLine], body: Sequence[GridLine], width: int) -> int:
    """The number of the first line above the header that is like the rows below it, or 0."""
    if not titles:
        return 0
    columns = [
        {trim(cells[at]) for _, cells in body if at < len(cells)} - {""} for at in range(width)
    ]
    numeric = [bool(column) and all(map(_could_be_number, column)) for column in columns]
    everywhere = set[str]().union(*columns)
    of_another_table = []
    for at, line in titles:
        cells = {place: cell for place, cell in enumerate(map(trim, line)) if cell}
        if max(cells) < width and len(cells) > max(1, width / 2):
            alike = any(numeric[place] or cell in columns[place] for place, cell in cells.items())
            if alike and all(_could_be_number(cells[place]) for place in cells if numeric[place]):
                return at
        if len(cells) > 2 and 2 * sum(cell in everywhere for cell in cells.values()) >= len(cells):
            of_another_table.append(at)
    # One such line could be a note, such as "Conditions, A, D".
    return of_another_table[0] if len(of_another_table) > 1 else 0


def _could_be_number(cell: str) -> bool:
    return parse_number(cell) is not None or not_available(cell)
