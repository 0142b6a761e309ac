"""A study's materials as a table, whether they were written as one or as TOML sections."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from barometer.files.rows.header import Wanted
from barometer.files.rows.objects import object_rows
from barometer.files.rows.opening import NO_NAMES, read_rows
from barometer.files.rows.row import FileRows
from barometer.files.settings import Settings
from barometer.files.text import MEGABYTE

_LIMIT = 20 * MEGABYTE


def read_materials(
    path: Path,
    section: str,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] = NO_NAMES,
    most: int,
) -> tuple[FileRows, str]:
    """At most `most` rows, and who wrote them if a TOML file's `provenance` says."""
    if path.suffix.casefold() == ".toml":
        rows, provenance = _sections(path, section, Wanted(required, optional, NO_NAMES, aliases))
    else:
        rows = read_rows(path, required=required, optional=optional, aliases=aliases, limit=_LIMIT)
        provenance = ""
    if len(rows) > most:
        raise rows.error(f"holds {len(rows):,} {_plural(section)}; the limit is {most:,}. Split it")
    rows.refuse_misspelt(optional)
    return rows, provenance


def _plural(section: str) -> str:
    return f"{section[:-1]}ies" if section.endswith("y") else f"{section}s"


def _sections(path: Path, section: str, wanted: Wanted) -> tuple[FileRows, str]:
    file = Settings.load(path)
    provenance = file.text("provenance", "")
    entries = file.tables(_plural(section) if file.has(_plural(section)) else section)
    file.finish()
    if not entries:
        raise file.error(section, f"is missing: write one [[{section}]] section for each")
    records = enumerate((entry.written for entry in entries), 1)
    return object_rows(records, str(path), section, wanted), provenance
