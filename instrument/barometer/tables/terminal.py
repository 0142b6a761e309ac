"""Tables as plain text."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from barometer.results.statements import Statement, paragraphs
from barometer.tables.model import Report, Table

_PROSE_WIDTH = 100
_CELL_WIDTH = 56
_MOST_IN_DETAIL = 5
# Control characters and direction overrides would let a reply rewrite the user's terminal.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def report_text(report: Report, *, detail: bool = False) -> str:
    """A report with an answer gives that and its one table, and keeps the rest for `detail`."""
    title = printable(report.title)
    blocks = [f"{title}\n{'=' * min(len(title), _PROSE_WIDTH)}"]
    in_brief = bool(report.of_kind("lead")) and not detail
    statements = _brief(report.statements) if in_brief else report.statements
    blocks += [prose(" ".join(each)) for each in paragraphs(statements)]
    tables = [table for table in report.tables if detail or not table.detail]
    if in_brief:
        tables = [report[each.table] for each in statements if each.table and each.table in report][
            :1
        ]
    blocks += map(table_text, tables)
    if in_brief:
        blocks.append("For every table and note, add --detail.")
    elif reader := report.meta.get("reader_version"):
        blocks.append(printable(f"Replies were read by reader {reader}."))
    return "\n\n".join(blocks)


def _brief(statements: Sequence[Statement]) -> list[Statement]:
    """No notes, and details for the first few statements only. Every caution stays."""
    kept = [each for each in statements if each.kind != "note"]
    answers = [at for at, each in enumerate(kept) if each.kind in ("lead", "result")]
    terse = answers[_MOST_IN_DETAIL:]
    return [replace(each, details=()) if at in terse else each for at, each in enumerate(kept)]


def table_text(table: Table) -> str:
    body = _grid(table) if table.rows else [prose(table.empty, "  ")]
    notes = [prose(note, "  ") for note in table.notes] if table.rows else []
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


def prose(text: str, indent: str = "") -> str:
    return textwrap.fill(
        printable(text),
        _PROSE_WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
