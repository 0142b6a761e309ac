"""The opening of every `analyse` report: what was read from the user's files, and what was not."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from barometer.files.rows import FileRows, Skipped, quoted
from barometer.results import Statement
from barometer.tables.model import Column, Report, Row, Table
from barometer.wording import count, listing

_MOST_NAMED = 8
_LONGEST_NAME = 40
_COLUMNS = (
    Column("source", "Input"),
    Column("rows", "Rows read", "integer"),
    Column("reason", "Not read, because it is"),
)


@dataclass(frozen=True)
class Inventory:
    # What the user named. The folder that holds them all is left out of every name shown.
    paths: Sequence[Path]
    # The rows that each file or worksheet gave.
    read: Mapping[str, int]
    skipped: Sequence[Skipped] = ()
    unread_columns: Sequence[str] = ()

    @classmethod
    def of(cls, path: Path, rows: FileRows) -> "Inventory":
        """For one file."""
        return cls([path], rows.sizes(), rows.skipped, rows.others)

    def shown(self, text: str) -> str:
        """Reports are published, so they must not say where the user keeps their files."""
        for absolute in (True, False):
            if parents := [each.parent for each in self.paths if each.is_absolute() == absolute]:
                root = os.path.commonpath(parents)
                text = text.removeprefix(root + os.sep) if root else text
        return text


def with_inventory(
    report: Report, inventory: Inventory, contents: Mapping[str, Collection[str] | int], scale: str
) -> Report:
    """`contents` maps a noun, such as "model", to its names or a count. `scale` is a sentence."""
    read = {inventory.shown(source): rows for source, rows in inventory.read.items()}
    skipped = [
        (inventory.shown(each.place), each.reason + inventory.shown(each.original))
        for each in inventory.skipped
    ]
    sources = _some([*read]) if len(read) == 1 else f"{len(read):,} sources: {_some([*read], '; ')}"
    held = listing(_counted(noun, found) for noun, found in contents.items())
    opening = Statement(
        "input",
        f"Read {count(sum(inventory.read.values()), 'row')} from {sources}.",
        (f"They hold {held}.", scale),
    )
    left_out = [f"{place} ({reason})" for place, reason in skipped]
    if columns := [quoted(each, _LONGEST_NAME) for each in inventory.unread_columns]:
        left_out.insert(0, f"the column{'s' if len(columns) > 1 else ''} {_some(columns)}")
    text = f"Not read: {_some(left_out, '; ')}." if left_out else "Nothing was left unread."
    rows: list[Row] = [
        *({"source": source, "rows": size, "reason": None} for source, size in read.items()),
        *({"source": place, "rows": None, "reason": reason} for place, reason in skipped),
        *({"source": each, "rows": None, "reason": "a column of yours"} for each in columns),
    ]
    if len(left_out) > _MOST_NAMED:
        text += " The table 'inputs' lists them all."
    table = Table("inputs", "What was read, and what was not", _COLUMNS, rows, detail=True)
    statements = [opening, Statement("input", text), *report.statements]
    return replace(report, statements=statements, tables=[*report.tables, table])


def _counted(noun: str, found: Collection[str] | int) -> str:
    if isinstance(found, int):
        return count(found, noun)
    names = [each if len(each) <= _LONGEST_NAME else f"{each[:_LONGEST_NAME]}…" for each in found]
    return f"{count(len(names), noun)} ({_some(names)})"


def _some(names: Sequence[str], separator: str = ", ") -> str:
    rest = len(names) - _MOST_NAMED
    return separator.join([*names[:_MOST_NAMED], *([f"and {rest:,} more"] if rest > 0 else [])])
