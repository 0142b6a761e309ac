"""CSV and its relatives, as spreadsheets save them and people type them."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from barometer.errors import BarometerError
from barometer.files.rows.grid import LINES_SEARCHED, GridLine, grid_rows
from barometer.files.rows.header import Wanted
from barometer.files.rows.row import FileRows

_DECLARED = re.compile(r'\s*"?sep=([^"\n])', re.IGNORECASE)
_LINE = re.compile(r".*\n|.+")


def delimited_rows(text: str, source: str, wanted: Wanted) -> FileRows:
    # The limit is the whole process's, and its default is shorter than a long reply.
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    declared = _DECLARED.match(text)
    top = [line[:100_000] for line in islice(_lines(text), LINES_SEARCHED)]
    tries = [
        (wanted.rank(next(csv.reader([line], delimiter=each, skipinitialspace=True)), at), at, each)
        for at, line in enumerate(top)
        for each in (declared[1] if declared else ",;\t|")
    ]
    _, titles, delimiter = max(tries, key=lambda each: each[0])
    # A title may hold a stray quotation mark, so each line above the header is split alone.
    above = [
        (at, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
        for at, line in enumerate(top[:titles], 1)
        if not _DECLARED.match(line)
    ]
    try:
        return grid_rows(above, _split(text, titles, delimiter, source), source, "line", wanted)
    except _Unclosed:
        # Many programs write tab-separated text with no quoting, so that a quote is just a quote.
        lines = [line.rstrip("\n").split("\t") for line in islice(_lines(text), titles, None)]
        if delimiter != "\t" or len({*map(len, lines)} - {1}) != 1:
            raise
        return grid_rows(above, enumerate(lines, titles + 1), source, "line", wanted)


class _Unclosed(BarometerError):
    pass


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text))


def _split(text: str, titles: int, delimiter: str, source: str) -> Iterator[GridLine]:
    body, line = islice(_lines(text), titles, None), titles + 1
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line = titles + reader.line_num + 1
    except csv.Error as error:
        raise _Unclosed(
            f"{source}, line {line}: a quotation mark opens a cell and is not closed at the cell's "
            'end. Put the whole cell in quotes, and double each quote inside it ("").'
        ) from error
