"""Where two reports differ."""

import math
from typing import Any

from barometer.tables.model import Report, Table

# Another machine's arithmetic can differ in the last digits.
_TOLERANCE = 1e-9
_VALUE_WIDTH = 60


def report_differences(old: Report, new: Report) -> list[str]:
    """One line for each cell that differs, with the headline tables first."""
    found = [f"Table {table.name} was removed" for table in old.tables if table.name not in new]
    for table in sorted(new.tables, key=lambda table: table.detail):
        if table.name in old:
            found += _table_differences(old[table.name], table)
        else:
            found.append(f"Table {table.name} was added")
    if old.summary != new.summary:
        found.append("The summary differs")
    old_meta, new_meta = old.plain_meta(), new.plain_meta()
    return found + [
        f"{key}: {_show(old_meta.get(key))} → {_show(new_meta.get(key))}"
        for key in {**old_meta, **new_meta}
        if not _same(old_meta.get(key), new_meta.get(key))
    ]


def _table_differences(old: Table, new: Table) -> list[str]:
    found = []
    if len(old.rows) != len(new.rows):
        found.append(f"Table {new.name}: {len(old.rows)} rows → {len(new.rows)}")
    elif old.rows != new.rows:
        for number, (before, after) in enumerate(zip(old.rows, new.rows, strict=True), 1):
            place = f"Table {new.name}, row {number} ({next(iter(after.values()))})"
            found += [
                f"{place}, {key}: {_show(before.get(key))} → {_show(after.get(key))}"
                for key in {**before, **after}
                if not _same(before.get(key), after.get(key))
            ]
    if old.describe() != new.describe():
        found.append(f"Table {new.name}: its title, columns or notes differ")
    return found


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    return bool(old == new)


def _show(value: Any) -> str:
    text = "empty" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _VALUE_WIDTH else text[:_VALUE_WIDTH] + "…"
