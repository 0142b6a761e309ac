"""Telling a table's format from its content, whatever its name says."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from barometer.errors import BarometerError
from barometer.files.rows.delimited import delimited_rows
from barometer.files.rows.header import Opener, Wanted
from barometer.files.rows.objects import json_records, object_rows
from barometer.files.rows.row import FileRows
from barometer.files.text import MEGABYTE, NotText, decode_text, read_bytes

LIMIT = 200 * MEGABYTE
NO_NAMES: Mapping[str, Any] = MappingProxyType({})
_PARQUET, _GZIP = b"PAR1", b"\x1f\x8b"
ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
JSON = re.compile(r"\s*(\{|\[\s*[{\[\]\"])")


def read_rows(
    path: Path,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    rename: Mapping[str, str] = NO_NAMES,
    aliases: Mapping[str, Sequence[str]] = NO_NAMES,
    limit: int = LIMIT,
) -> FileRows:
    """Read a table of at least one row, from a file of at most `limit` bytes.

    `rename` maps our name to the header that the user gave for it; `aliases` maps our name to
    other headers that are accepted where it is absent.
    """
    wanted = Wanted(required, optional, rename, aliases)
    return rows_in(content_of(path, limit), str(path), wanted)


def content_of(path: Path, limit: int = LIMIT) -> str | Path:
    """A file's text, or the file itself where a library must open it."""
    data = read_bytes(path, limit)
    packed = data.startswith((_PARQUET, ZIP)) and path.is_file()
    return path if packed else _text(data, str(path), limit)


def starts_with(path: Path, mark: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(mark)) == mark


def rows_in(content: str | Path, source: str, wanted: Wanted) -> FileRows:
    # Imported here, since DuckDB and Calamine are slow to import.
    if isinstance(content, Path) and starts_with(content, ZIP):
        from barometer.files.rows.workbook import workbook_rows

        rows = workbook_rows(content, wanted)
    elif isinstance(content, Path):
        from barometer.files.rows.parquet import parquet_rows

        rows = parquet_rows(content, wanted)
    elif JSON.match(content):
        records = ((line, value) for line, value, _ in json_records(content, source))
        rows = object_rows(records, source, "line", wanted)
    else:
        rows = delimited_rows(content, source, wanted)
    if not rows.rows:
        raise rows.error("has a header and no rows")
    return rows


def tables_in(content: str | Path, source: str) -> dict[str, Opener]:
    """A workbook's sheets by name, or any other file's one table under the name ""."""
    if isinstance(content, Path) and starts_with(content, ZIP):
        from barometer.files.rows.workbook import worksheets

        return worksheets(content)
    return {"": partial(rows_in, content, source)}


def rows_from_bytes(
    data: bytes, source: str, *, required: Sequence[str], optional: Sequence[str] = ()
) -> FileRows:
    """Read a table that came through a pipe; `source` names it in errors."""
    if len(data) > LIMIT:
        raise BarometerError(f"{source}: larger than the limit of {LIMIT / MEGABYTE:g} MB.")
    wanted = Wanted(required, optional, NO_NAMES, NO_NAMES)
    return rows_in(_text(data, source, LIMIT), source, wanted)


def rows_from_records(
    records: Iterable[Mapping[str, Any]],
    source: str,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    rename: Mapping[str, str] = NO_NAMES,
    aliases: Mapping[str, Sequence[str]] = NO_NAMES,
) -> FileRows:
    """Read mappings that are in memory already, such as a data frame's rows."""
    wanted = Wanted(required, optional, rename, aliases)
    return object_rows(enumerate(records, 1), source, "row", wanted)


def _text(data: bytes, source: str, limit: int) -> str:
    if data.startswith(_GZIP):
        data = _unzipped(data, source, limit)
    if data.startswith((_PARQUET, ZIP, _OLD_WORKBOOK)):
        raise BarometerError(
            f"{source}: Parquet and .xlsx must be plain files, not piped, gzipped, locked or in "
            "the old .xls form. Save the sheet as CSV UTF-8, or as .xlsx."
        )
    text = decode_text(data, source)
    if not text or text.isspace():
        raise NotText(f"{source}: is empty.")
    if "\0" in text[:1000].partition("\n")[0]:
        raise NotText(f"{source}: is not a table. Give CSV, JSON Lines, .xlsx or Parquet.")
    return text


def _unzipped(data: bytes, source: str, limit: int) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BarometerError(f"{source}: is a damaged gzip file ({error}).") from error
    if len(data) > limit:
        raise BarometerError(f"{source}: unzips to over the limit of {limit / MEGABYTE:g} MB.")
    return data
