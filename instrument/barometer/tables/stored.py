"""A report as a revision stores it: JSON with a row a line."""

import json
import re
from functools import cached_property
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned
from barometer.tables.model import REPORT_FORMAT, Report, Row, Table

# JSON has no line break within a string, so no cell can look like the start or the end of these.
_ROWS = re.compile(r'^"(?!statements")(\w+)":(\[\n(?:\{.*\},\n)*+\{.*\}\])(?=,$)', re.MULTILINE)


def row_a_line(report: Report) -> str:
    """Compact JSON in which two revisions can still be compared with diff."""
    encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode
    parts = [
        f"{encode(name)}:"
        + (
            "[\n" + ",\n".join(map(encode, value)) + "]"
            if isinstance(value, list)
            else encode(value)
        )
        for name, value in report.to_dict().items()
    ]
    return "{" + ",\n".join(parts) + "}\n"


def read_report(path: Path, skim: bool = False) -> Report:
    try:
        return skimmed(path) if skim else Report.from_dict(read_versioned(path, REPORT_FORMAT))
    except (KeyError, TypeError, AttributeError) as error:
        raise BarometerError(f"{path}: was altered: it lacks {error}.") from error


def skimmed(path: Path) -> Report:
    """The report, with each table's rows parsed when first wanted. A build wants few of most."""
    rows: dict[str, str] = {}

    def set_aside(found: re.Match[str]) -> str:
        rows[found[1]] = found[2]
        return f'"{found[1]}":[]'

    def without_rows(stored: bytes) -> object:
        return json.loads(_ROWS.sub(set_aside, stored.decode("utf-8-sig")))

    report = Report.from_dict(read_versioned(path, REPORT_FORMAT, without_rows))
    for at, table in enumerate(report.tables):
        if table.name in rows:
            report.tables[at] = unparsed = _Unparsed(**vars(table))
            del unparsed.rows
            unparsed.text = rows[table.name]
    return report


class _Unparsed(Table):
    text: str

    @cached_property
    def rows(self) -> list[Row]:  # type: ignore[override]
        return list(json.loads(self.text))
