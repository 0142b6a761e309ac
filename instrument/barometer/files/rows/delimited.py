"""CSV and its relatives, as spreadsheets save them and people type them."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from barometer.errors import BarometerError
from barometer.files.rows.header import Wanted, fold, unread
from barometer.files.rows.row import Row, Rows
from barometer.files.text import trim
from barometer.wording import count

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'\s*"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_LINES_SEARCHED_FOR_HEADER = 100
_LONGEST_HEADER_LINE = 100_000
_MARKDOWN_RULE = re.compile(r":?-{3,}:?")

Records = list[tuple[int, list[str]]]


def delimited_rows(text: str, source: str, wanted: Wanted) -> Rows:
    # The limit is the whole process's, and its default is shorter than a long reply.
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    titles, delimiter = _find_header(text, wanted)
    body = text.split("\n", titles)[-1]
    records = _records(body, delimiter, titles, source)
    if not records:
        raise BarometerError(f"{source}: holds no header and no rows.")
    line, headers = records[0]
    while not trim(headers[-1]):
        headers.pop()
    found = wanted.locate(headers, f"{source}, line {line}")
    rows, columns = [], list(found.items())
    for line, cells in islice(records, 1, None):
        if _is_furniture(cells, headers):
            continue
        if len(cells) != len(headers):
            _check_width(cells, len(headers), delimiter, f"{source}, line {line}")
        rows.append(Row(source, "line", line, {name: cells[at] for name, at in columns}))
    return Rows(source, tuple(found), unread(headers, found), rows)


def _find_header(text: str, wanted: Wanted) -> tuple[int, str]:
    """The number of lines above the line that names the most wanted columns, and its delimiter."""
    declared = _DECLARED_DELIMITER.match(text)
    first = declared[0].count("\n") if declared else 0
    delimiters = declared[1] if declared and declared[1] != '"' else _DELIMITERS
    lines = text.split("\n", _LINES_SEARCHED_FOR_HEADER)[:_LINES_SEARCHED_FOR_HEADER]
    best, best_rank = (first, delimiters[0]), (0, False, 0, 0)
    for number, line in islice(enumerate(lines), first, None):
        for delimiter in delimiters:
            split = csv.reader(
                [line[:_LONGEST_HEADER_LINE]], delimiter=delimiter, skipinitialspace=True
            )
            cells = [cell for cell in next(split, []) if trim(cell)]
            rank = (wanted.score(cells), len(cells) > 1, -number, len(cells))
            if cells and (rank > best_rank or not best_rank[-1]):
                best, best_rank = (number, delimiter), rank
    return best


def _records(body: str, delimiter: str, titles: int, source: str) -> Records:
    try:
        return list(_split(body, delimiter, titles, source))
    except BarometerError:
        with suppress(BarometerError):
            return list(_split(_unpadded(body, delimiter), delimiter, titles, source))
        if delimiter == "\t" and (unquoted := _plain_tsv(body, titles)):
            return unquoted
        raise


def _split(body: str, delimiter: str, titles: int, source: str) -> Iterator[tuple[int, list[str]]]:
    """Each record that holds anything, with the line on which it starts."""
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = titles + 1
    try:
        for cells in reader:
            if any(map(trim, cells)):
                yield line, cells
            line = titles + reader.line_num + 1
    except csv.Error as error:
        raise BarometerError(
            f"{source}, line {line}: a quotation mark opens a cell and is not closed at the cell's "
            'end. Put the whole cell in quotes, and double each quote inside it ("").'
        ) from error


def _unpadded(body: str, delimiter: str) -> str:
    """Without the spaces that line columns up after a closing quote."""
    edge = re.escape(delimiter)
    cell = re.compile(f'(?<![^{edge}\n]) *+("(?:[^"]++|"")*+") *+(?![^{edge}\n])')
    return cell.sub(r"\1", body)


def _plain_tsv(body: str, titles: int) -> Records | None:
    """Many programs write tab-separated text with no quoting, so that a quote is just a quote."""
    lines = enumerate(body.split("\n"), titles + 1)
    records = [(number, line.split("\t")) for number, line in lines if trim(line)]
    return records if len({len(cells) for _, cells in records}) == 1 else None


def _is_furniture(cells: list[str], headers: list[str]) -> bool:
    """The header again, where files were joined end to end, or a Markdown table's rule."""
    last = cells[len(headers) - 1] if len(cells) > len(headers) else cells[-1]
    if "---" in last:
        return all(_MARKDOWN_RULE.fullmatch(cell) for cell in map(trim, cells) if cell)
    return last == headers[-1] and list(map(fold, cells[: len(headers)])) == [*map(fold, headers)]


def _check_width(cells: list[str], width: int, delimiter: str, place: str) -> None:
    if len(cells) < width:
        remedy = f"Add what is missing, with a {delimiter!r} for each empty cell."
    elif any(map(trim, cells[width:])):
        remedy = f"Put quotes around a cell that holds a {delimiter!r}."
    else:
        return
    raise BarometerError(
        f"{place}: has {count(len(cells), 'cell')}, and the header has {width}. {remedy}"
    )
