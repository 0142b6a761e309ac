"""Wide tables, which have one row a run and one column an item."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from barometer.files.rows import FileRow, FileRows
from barometer.files.rows.header import OWN

_LONGEST_LABEL = 60


def matches(header: str, globs: Sequence[str]) -> bool:
    """A glob that starts with ! leaves columns out."""
    hits = [g for g in globs if fnmatchcase(header.casefold(), g.removeprefix("!").casefold())]
    return bool(header and hits) and not any(glob.startswith("!") for glob in hits)


def lengthened(rows: FileRows, items: Sequence[str]) -> FileRows:
    """One row for each item of each run. `items` are the headers of the items' columns."""
    own = [OWN + item for item in items]
    cells = {text for name in own for text in rows.texts(name)}
    prose = any(len(cell) > _LONGEST_LABEL or len(cell.split()) > 5 for cell in cells)
    column = "reply" if prose else "answer"
    shared = [name for name in rows.columns if not name.startswith(OWN)]
    long = []
    for row in rows:
        run = {name: row.value(name) for name in shared}
        long += [
            FileRow(
                row.source, row.unit, row.position, {**run, "item": item, column: row.value(name)}
            )
            for item, name in zip(items, own, strict=True)
        ]
    return replace(rows, columns=(*shared, "item", column), rows=long)
