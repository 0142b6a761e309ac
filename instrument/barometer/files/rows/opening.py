"""Telling a table's format from its content, whatever its name says."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

from barometer.errors import BarometerError
from barometer.files.rows.delimited import delimited_rows
from barometer.files.rows.header import Wanted
from barometer.files.rows.objects import json_records, object_rows
from barometer.files.rows.row import Rows
from barometer.files.text import MEGABYTE, decode_text, read_bytes

LIMIT = 200 * MEGABYTE
NO_NAMES: Mapping[str, Any] = MappingProxyType({})
_PARQUET, _GZIP = b"PAR1", b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r"\s*(\{|\[\s*[{\[\]\"])")


def read_rows(
    path: Path,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    rename: Mapping[str, str] = NO_NAMES,
    aliases: Mapping[str, Sequence[str]] = NO_NAMES,
    limit: int = LIMIT,
) -> Rows:
    """Read a table of at least one row, from a file of at most `limit` bytes.

    `rename` maps our name to the header that the user gave for it; `aliases` maps our name to
    other headers that are accepted where it is absent.
    """
    wanted = Wanted(required, optional, rename, aliases)
    data = read_bytes(path, limit)
    if not data.startswith(_PARQUET) or not path.is_file():
        return _not_empty(_text_rows(data, str(path), wanted, limit))
    from barometer.files.rows.parquet import parquet_rows  # DuckDB is slow to import.

    return _not_empty(parquet_rows(path, wanted))


def rows_from_bytes(
    data: bytes, source: str, *, required: Sequence[str], optional: Sequence[str] = ()
) -> Rows:
    """Read a table that came through a pipe; `source` names it in errors."""
    if len(data) > LIMIT:
        raise BarometerError(f"{source}: larger than the limit of {LIMIT / MEGABYTE:g} MB.")
    return _not_empty(
        _text_rows(data, source, Wanted(required, optional, NO_NAMES, NO_NAMES), LIMIT)
    )


def rows_from_records(
    records: Iterable[Mapping[str, Any]],
    source: str,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    rename: Mapping[str, str] = NO_NAMES,
    aliases: Mapping[str, Sequence[str]] = NO_NAMES,
) -> Rows:
    """Read mappings that are in memory already, such as a data frame's rows."""
    wanted = Wanted(required, optional, rename, aliases)
    return object_rows(enumerate(records, 1), source, "row", wanted)


def _text_rows(data: bytes, source: str, wanted: Wanted, limit: int) -> Rows:
    if data.startswith(_GZIP):
        data = _unzipped(data, source, limit)
    if data.startswith(_WORKBOOKS):
        raise BarometerError(
            f"{source}: is a spreadsheet workbook (such as .xlsx) or a zip archive. "
            "Save the sheet as CSV UTF-8, and give that file."
        )
    if data.startswith(_PARQUET):
        raise BarometerError(f"{source}: Parquet must be a plain file, not piped or zipped.")
    text = decode_text(data, source)
    if not text or text.isspace():
        raise BarometerError(f"{source}: is empty.")
    if _JSON.match(text):
        records = ((line, value) for line, value, _ in json_records(text, source))
        return object_rows(records, source, "line", wanted)
    if "\0" in text.partition("\n")[0]:
        raise BarometerError(f"{source}: is not a table. Give CSV, TSV, JSON Lines or Parquet.")
    return delimited_rows(text, source, wanted)


def _unzipped(data: bytes, source: str, limit: int) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BarometerError(f"{source}: is a damaged gzip file ({error}).") from error
    if len(data) > limit:
        raise BarometerError(f"{source}: unzips to over the limit of {limit / MEGABYTE:g} MB.")
    return data


def _not_empty(rows: Rows) -> Rows:
    if not rows.rows:
        raise rows.error("has a header and no rows")
    return rows
