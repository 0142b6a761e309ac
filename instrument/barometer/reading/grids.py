"""Read tables whose columns are the options, or whose columns are the items."""

from collections.abc import Iterator
from typing import NamedTuple

from barometer.reading.options import Options
from barometer.reading.patterns import pattern
from barometer.reading.visible import Span

_CELL = pattern(r"\|([^|\n]*+)")
_NUMBER = pattern(r"(?:q|item |#)?([0-9]{1,4})(?:\..*)?")
_TICKS = frozenset({"x", "(x)", "✓", "✔", "✅", "☑", "☒"})


class _Cell(NamedTuple):
    words: str
    span: Span


def grid_choices(plain: str, options: Options) -> Iterator[tuple[int, str, Span]]:
    """Each item number in such a table, with the label that is ticked for it or set under it."""
    columns: dict[int, str] = {}
    above: list[int | None] = []
    for row in _rows(plain):
        values = {
            column: options.labels[value]
            for column, cell in enumerate(row)
            if (value := options.named(cell.words)) is not None
        }
        numbers = [_number(cell) for cell in row]
        if len(above) == len(row) and not any(numbers) and sum(map(bool, above)) > 1:
            for column, label in values.items():
                if number := above[column]:
                    yield number, label, row[column].span
        elif len(set(values.values())) > 1 and not any(numbers):
            columns = values
        elif numbers[0]:
            ticked = [column for column, cell in enumerate(row) if cell.words in _TICKS]
            if len(ticked) == 1 and ticked[0] in columns:
                yield numbers[0], columns[ticked[0]], row[ticked[0]].span
        above = numbers


def _rows(plain: str) -> Iterator[list[_Cell]]:
    start = 0
    for line in plain.split("\n"):
        if line.lstrip().startswith("|") and line.strip(" |:-"):
            cells = _CELL.finditer(plain, start, start + len(line))
            yield [_trimmed(cell[1], cell.start(1)) for cell in cells]
        start += len(line) + 1


def _trimmed(words: str, start: int) -> _Cell:
    first = start + len(words) - len(words.lstrip())
    return _Cell(words.strip(), (first, first + len(words.strip())))


def _number(cell: _Cell) -> int | None:
    match = _NUMBER.fullmatch(cell.words)
    return int(match[1]) if match else None
