"""A judged study's materials, from TOML sections or from any table."""

from collections.abc import Sequence
from pathlib import Path

from barometer.files.rows import Row, quoted, read_rows, rows_from_records
from barometer.files.settings import Settings
from barometer.files.text import MEGABYTE

MOST_ROWS = 1000
LONGEST_CELL = 2000


def read_materials(
    path: Path, section: str, required: Sequence[str], optional: Sequence[str] = ()
) -> tuple[list[Row], str]:
    """The rows, and who wrote them if a TOML file's `provenance` says."""
    provenance = ""
    if path.suffix.casefold() == ".toml":
        file = Settings.load(path)
        provenance, entries = file.text("provenance", ""), file.tables(section)
        file.finish()
        if not entries:
            raise file.error(section, f"is missing: write one [[{section}]] section for each")
        for entry in entries:
            for key in (*required, *optional):
                entry.has(key)
            entry.finish()
        records = [entry.written for entry in entries]
        rows = rows_from_records(records, str(path), required=required, optional=optional)
    else:
        rows = read_rows(path, required=required, optional=optional, limit=5 * MEGABYTE)
        rows.refuse_misspelt(optional)
    if len(rows) > MOST_ROWS:
        raise rows.error(f"holds {len(rows):,} {section}s, and the limit is {MOST_ROWS:,}")
    return list(rows), provenance


def line(row: Row, name: str, *, required: bool = True) -> str:
    """A cell as one line of a prompt."""
    text = " ".join((row.required_text(name) if required else row.text(name)).split())
    if len(text) > LONGEST_CELL:
        raise row.error(f"'{name}' is longer than the limit of {LONGEST_CELL:,} characters")
    return text


def refuse_repeats(rows: Sequence[Row], values: Sequence[str], what: str) -> None:
    first: dict[str, Row] = {}
    for row, value in zip(rows, values, strict=True):
        if (twin := first.setdefault(value.casefold(), row)) is not row:
            raise row.error(
                f"repeats the {what} {quoted(value)} of {twin.unit} {twin.position}. "
                "Change or remove one"
            )
