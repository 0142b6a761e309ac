"""Tables as plain text."""

import re
import textwrap

from barometer.results.statements import paragraphs
from barometer.tables.model import Report, Table

_PROSE_WIDTH = 100
_CELL_WIDTH = 56
# Control characters and direction overrides would let a reply rewrite the user's terminal.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def report_text(report: Report, *, detail: bool = False) -> str:
    title = printable(report.title)
    blocks = [f"{title}\n{'=' * min(len(title), _PROSE_WIDTH)}"]
    if report.statements:
        blocks.append("\n".join(_prose(" ".join(each)) for each in paragraphs(report.statements)))
    blocks += [table_text(table) for table in report.tables if detail or not table.detail]
    if reader := report.meta.get("reader_version"):
        blocks.append(printable(f"Replies were read by reader {reader}."))
    return "\n\n".join(blocks)


def table_text(table: Table) -> str:
    body = _grid(table) if table.rows else [_prose(table.empty, "  ")]
    notes = [_prose(note, "  ") for note in table.notes] if table.rows else []
    return "\n".join([printable(table.title), *body, *notes])


def _grid(table: Table) -> list[str]:
    # Imported here, so that commands that print no table start quickly.
    from tabulate import tabulate

    columns = [column for column in table.columns if column.shown]
    grid = tabulate(
        [[_cell(column.format(row[column.key])) for column in columns] for row in table],
        [_cell(column.label) for column in columns],
        colalign=["right" if column.numeric else "left" for column in columns],
        disable_numparse=True,
    )
    return [f"  {line}".rstrip() for line in grid.split("\n")]


def _cell(text: str) -> str:
    flat = printable(" ".join(text.split()))
    if len(flat) <= _CELL_WIDTH:
        return flat
    return textwrap.fill(flat, _CELL_WIDTH, break_on_hyphens=False)


def _prose(text: str, indent: str = "") -> str:
    return textwrap.fill(
        printable(text),
        _PROSE_WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
