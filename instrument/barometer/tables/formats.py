"""Tables as CSV and JSON."""

import csv
import io
import json
from typing import Any

from barometer.tables.model import Table

# A spreadsheet would run text that starts with one of these. The apostrophe is guarded too,
# so that removing one leading apostrophe always gives the original back.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def guard_cell(text: str) -> str:
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def unguard_cell(text: str) -> str:
    return text.removeprefix("'")


def to_csv(table: Table) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\r\n")
    writer.writerow(column.key for column in table.columns)
    writer.writerows([_cell(value) for value in row.values()] for row in table.rows)
    return out.getvalue()


def to_json(table: Table) -> str:
    content = {"name": table.name, **table.describe(), "rows": table.rows}
    return json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n"


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return guard_cell(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return _as_json(value) if isinstance(value, (list, dict)) else value
